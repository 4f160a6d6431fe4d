import { join } from "node:path";
import type { FormatId } from "../../../catalog/formats";
import { ConvertdError, hasCode } from "../../../core/errors";
import { linkOpener } from "../../../readers/html/linked-files";
import { serveFunctions, type WorkerJob } from "../../../system/own-workers";
import { checkWords } from "./check";
import type { Block, Picture } from "./content";
import { hasEmbeddedText, readDocx } from "./docx";
import { readPackage } from "./package";
import { readPdf } from "./pdf";
import { countPicturesOfPdf, picturesOfPdf } from "./pdf-pictures";
import { linkedAddress, picturesIn, savePictures } from "./pictures";
import { paragraphsOf, readCsv, readText } from "./plain";
import { readPptx } from "./pptx";
import { readWorkbook } from "./workbook";
import { writeMarkdown } from "./write-markdown";
import { writeText } from "./write-text";

// Each reader gives the blocks of content.ts, without what the author hid. A writer makes Markdown or text of them.

type Settings = {
  source: FormatId;
  to: "md" | "txt";
  images: boolean;
  encoding?: string;
  /** Whether LibreOffice comes next, for a file that cannot be read whole here. */
  mayDecline: boolean;
  /** What the user calls the job's inputs. */
  fileNames: string[];
};

/** Undefined for a file that is left to LibreOffice. */
async function readOffice(
  job: WorkerJob,
  format: "docx" | "pptx",
  { images, mayDecline }: Settings,
): Promise<Block[] | undefined> {
  try {
    const parts = await readPackage(job.input, images);
    if (hasEmbeddedText(parts)) {
      if (mayDecline) return undefined;
      job.warn("content_missing", "Files that the document includes as text were left out.");
    }
    const blocks = await (format === "docx" ? readDocx : readPptx)(parts, job.warn);
    await checkWords(job, format, blocks);
    return blocks;
  } catch (error) {
    if (mayDecline && hasCode(error, "corrupt_input", "unsupported_input")) return undefined;
    throw error;
  }
}

async function readWebPage(job: WorkerJob, { encoding, fileNames }: Settings): Promise<Block[]> {
  // The parsers of HTML and CSS take long to load, and most inputs do not need them.
  const [{ readMarkup }, { readPage }] = await Promise.all([import("../../../readers/page"), import("./page")]);
  return readPage(await readMarkup(job.input, encoding), linkOpener(job.inputs, fileNames), job.warn);
}

function warnOfPictures(job: WorkerJob, { to, images }: Settings, dropped: number): void {
  const advice = to === "md" && !images ? " In a job, set images to get them as files." : "";
  if (dropped > 0) job.warn("images_dropped", `Pictures are left out: ${dropped}.${advice}`);
}

async function read(job: WorkerJob, settings: Settings): Promise<Block[] | undefined> {
  const { source } = settings;
  const [, pdf] = job.inputs;
  if (source === "docx" || source === "pptx") return readOffice(job, source, settings);
  if (source === "ods") return readWorkbook(job.input, settings.images, job.warn);
  if (source === "csv") return readCsv(job.input);
  if (source === "html") return readWebPage(job, settings);
  if (!pdf) return paragraphsOf(await readText(job, settings.encoding));
  const pictures = settings.images ? await picturesOfPdf(job, pdf) : new Map();
  if (!settings.images) warnOfPictures(job, settings, await countPicturesOfPdf(pdf));
  return readPdf(await Bun.file(job.input).text(), await Bun.file(pdf).bytes(), pictures, job.warn);
}

async function save(job: WorkerJob, { to }: Settings, text: string): Promise<void> {
  if (!/[^\s*]/.test(text)) {
    throw new ConvertdError(
      "nothing_to_convert",
      "This document shows no text. To read its pictures, convert it to pdf first.",
    );
  }
  await Bun.write(join(job.outputFolder, `content.${to}`), text);
}

/** Gives the names of the pictures that it saved, or null if it leaves the file to LibreOffice. */
async function extract(job: WorkerJob, settings: Settings): Promise<{ pictures: string[] } | null> {
  if (settings.source === "md") {
    await save(job, settings, await readText(job, settings.encoding));
    return { pictures: [] };
  }
  const blocks = await read(job, settings);
  if (!blocks) return null;
  const isMarkdown = settings.to === "md";
  const pictures = picturesIn(blocks);
  const names = savePictures(settings.images ? pictures : [], job.outputFolder);
  const addressOf = (picture: Picture): string | undefined => names.get(picture) ?? linkedAddress(picture);
  await save(job, settings, isMarkdown ? writeMarkdown(blocks, addressOf) : writeText(blocks));
  warnOfPictures(job, settings, pictures.filter((picture) => !isMarkdown || !addressOf(picture)).length);
  return { pictures: [...new Set(names.values())] };
}

const FUNCTIONS = { extract };

export type ExtractFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
