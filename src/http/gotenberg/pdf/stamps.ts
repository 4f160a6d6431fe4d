import { atPosition, readAll, readChoice, readJsonObject, readText, refuse, required } from "../fields";
import { filesOfPart } from "../files";
import { type Form, from, type OrderFile, type OrderStep, type Route, step } from "../route";
import { onEachPdf } from "./each-pdf";
import { readPageFilter } from "./page-selection";
import { markOptions } from "./stamp-options";

/** A watermark goes behind a page's content, and a stamp on top. The word starts the name of each of its fields. */
type Layer = "watermark" | "stamp";

type Marks = { steps: OrderStep[]; assets: OrderFile[] };

/** pdfcpu's codes: `%p` is the page's number, `%p3` adds 3 to it, `%P` is the total, and `\n` breaks the line. */
function withPlaceholders(expression: string): string {
  const plain: Record<string, string> = { "%P": "{total}", "%p": "{n}", "%%": "%", "\\n": "\n", "{": "{{" };
  return expression.replace(/%p\d{0,9}|%[P%]|\\n|\{/g, (code) => plain[code] ?? `{n+${code.slice(2)}}`);
}

/** The fields may repeat, and then belong together by position. Each picture or PDF takes the next file of the part. */
export function marksOf(form: Form, layer: Layer): Marks {
  const sourceField = `${layer}Source`;
  const textField = `${layer}Expression`;
  const optionsField = `${layer}Options`;
  const files = filesOfPart(form, layer);
  const marks: Marks = { steps: [], assets: [] };

  function nextAsset(): string {
    const file = files[marks.assets.length] ?? refuse(layer, `needs a file for each ${sourceField} of image or pdf`);
    // The folder keeps it apart from a page's assets and from embeds of the same name.
    const name = `${layer}-${marks.assets.length + 1}/${file.name}`;
    marks.assets.push({ file, name });
    return name;
  }

  for (const position of readAll(form, sourceField).keys()) {
    const fields = atPosition(form, position);
    const source = readChoice(fields, sourceField, ["text", "image", "pdf"]);
    if (source === undefined) continue;
    const isText = source === "text";
    const content = isText
      ? {
          text: from(textField, withPlaceholders(required(textField, readText(fields, textField)))),
          placeholders: true,
        }
      : { image: from(layer, nextAsset()), match_pages: true };
    const options = {
      ...content,
      ...markOptions(readJsonObject(fields, optionsField) ?? {}, optionsField, isText),
      ...(layer === "watermark" && { under: true, link: undefined }),
      page_filter: readPageFilter(fields, `${layer}Pages`),
    };
    marks.steps.push(step("watermark", options, isText ? textField : layer));
  }
  return marks;
}

function markRoute(layer: Layer): Route {
  return {
    path: `/forms/pdfengines/${layer}`,
    order(form) {
      const { steps, assets } = marksOf(form, layer);
      if (steps.length === 0) refuse(`${layer}Source`, "is required");
      return onEachPdf(form, steps, assets);
    },
  };
}

export const WATERMARK_ROUTE = markRoute("watermark");
export const STAMP_ROUTE = markRoute("stamp");
