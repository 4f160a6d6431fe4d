import { ConvertdError, hasCode } from "../../../core/errors";
import { quoted } from "../../../core/spelling";
import { MB } from "../../../core/units";
import { readMarkup } from "../../../readers/page";
import type { WorkerJob } from "../../../system/own-workers";
import { mathStyle } from "./math";
import { markdownBody } from "./page";
import { MAX_MARKDOWN_MB, readMarkdown } from "./source";
import { templateParts } from "./template-actions";

/** The job's inputs are the template, and then these assets. */
type TemplateSettings = { encoding?: string; assetNames: string[] };

type Rendered = { html: string; hasMath: boolean };

/** It outranks whatever encoding the template names. */
const BYTE_ORDER_MARK = "\uFEFF";

async function render(name: string, job: WorkerJob, { encoding, assetNames }: TemplateSettings): Promise<Rendered> {
  const position = assetNames.findIndex((asset) => asset.normalize() === name.normalize());
  const input = position < 0 ? undefined : job.inputs[position + 1];
  if (!input)
    throw new ConvertdError("invalid_value", `The template names ${quoted(name)}, which was not sent with it.`);
  const source = await readMarkdown({ ...job, input }, encoding).catch((error) => {
    if (hasCode(error, "nothing_to_convert")) return "";
    throw error instanceof ConvertdError ? new ConvertdError(error.code, `${quoted(name)}: ${error.message}`) : error;
  });
  return markdownBody(source, { forOffice: false }, job.warn);
}

/** The template's own styles apply to the Markdown. Only formulas bring one of ours. */
export async function fillTemplate(job: WorkerJob, settings: TemplateSettings): Promise<void> {
  const rendered = new Map<string, Rendered>();
  let page = BYTE_ORDER_MARK;
  for (const part of templateParts(await readMarkup(job.input, settings.encoding))) {
    if ("html" in part) {
      page += part.html;
      continue;
    }
    const body = rendered.get(part.markdown) ?? (await render(part.markdown, job, settings));
    rendered.set(part.markdown, body);
    page += body.html;
    if (page.length > MAX_MARKDOWN_MB * MB) {
      throw new ConvertdError("limit_exceeded", `A filled template may have at most ${MAX_MARKDOWN_MB} MB.`);
    }
  }
  const hasMath = rendered.values().some((body) => body.hasMath);
  await Bun.write(job.output, hasMath ? `${page}<style>${mathStyle()}</style>` : page);
}
