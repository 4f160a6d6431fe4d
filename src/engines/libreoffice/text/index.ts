import { createReadStream, createWriteStream, readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Task } from "../../../catalog/engine";
import type { Kit } from "../kit";
import { acceptChanges } from "../office/changes";
import type { Loadable, OpenDocument } from "../office/open";
import { clearProperties } from "../office/properties";
import { storeAs } from "../office/store";
import type { BundledPicture } from "./standalone";

/** Rewrites txt, html or md as UTF-8 that refers to nothing else, and says how to load it. */
export async function textSource(kit: Kit, task: Task): Promise<Loadable> {
  const encoding = task.options.encoding as string | undefined;
  const path = join(task.workDir, "prepared");
  const files = { input: task.input, output: path };
  if (task.source === "txt") {
    await kit.runStep("preparePlainText", task, files, { encoding });
    return { path, extension: "txt", kind: "text", filter: "Text (encoded)", filterOptions: "UTF8,LF" };
  }
  const settings = { encoding, markdown: task.source === "md", maxMegapixels: kit.maxMegapixels };
  await kit.runStep("preparePage", task, files, settings);
  return { path, extension: "html", kind: "text", filter: "HTML (StarWriter)" };
}

/** Calc's pictures, and Writer's charts, are written beside the page whatever the filter is told. */
async function appendPictures(task: Task, { worker }: OpenDocument, bundle: string): Promise<BundledPicture[]> {
  const picture = join(task.workDir, "html-picture");
  const pictures: BundledPicture[] = [];
  for (const name of readdirSync(worker.outbox).filter((name) => /\.(png|jpe?g|gif|svg)$/.test(name))) {
    worker.take(name, picture);
    const start = statSync(bundle).size;
    await pipeline(createReadStream(picture), createWriteStream(bundle, { flags: "a" }), { signal: task.signal });
    pictures.push({ name, start, end: statSync(bundle).size });
  }
  return pictures;
}

/** Saves a text document or a workbook as one self-contained UTF-8 file. */
export async function saveHtml(kit: Kit, task: Task, open: OpenDocument, destination: string): Promise<void> {
  const bundle = join(task.workDir, "html-bundle");
  const filter =
    open.kind === "sheet"
      ? { FilterName: "HTML (StarCalc)" }
      : { FilterName: "HTML (StarWriter)", FilterOptions: "EmbedImages" };
  if (open.kind === "text") await acceptChanges(task, open);
  if (!task.preserveMetadata) await clearProperties(open);
  await storeAs(open, filter, bundle);
  const settings = {
    preserveMetadata: task.preserveMetadata,
    title: parse(task.inputName).name,
    sheet: open.kind === "sheet",
    pictures: await appendPictures(task, open, bundle),
  };
  await kit.runStep("standaloneHtml", task, { input: bundle, output: destination }, settings);
}
