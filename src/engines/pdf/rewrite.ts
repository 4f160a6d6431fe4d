import { join } from "node:path";
import type { Task } from "../../catalog/engine";
import { run } from "../../system/run";
import type { Kit } from "./kit";
import { pdfaClaim } from "./metadata";
import { type QpdfJob, qpdf } from "./qpdf";
import { pageRuns } from "./selection";

export type Rewrite = { keep?: number[]; strip: boolean; linearize?: boolean; password?: string };

async function claimOf(kit: Kit, task: Task, path: string): Promise<string | undefined> {
  // XMP can hold megabytes of thumbnails and editing history.
  let xmp = "";
  const onLine = (line: string): void => {
    if (/pdfa|:(?:part|conformance|rev)\b/.test(line) && xmp.length < 2 ** 20) xmp += `${line}\n`;
  };
  await run(kit.launcher, { command: ["pdfinfo", "-meta", path], read: [path], signal: task.signal, onLine });
  return pdfaClaim(xmp);
}

async function planChanges(kit: Kit, task: Task, inputFile: string, rewrite: Rewrite): Promise<QpdfJob> {
  const [input, output] = [join(task.workDir, "objects.json"), join(task.workDir, "changes.json")];
  const [claim] = await Promise.all([
    task.target === "pdf" ? claimOf(kit, task, inputFile) : undefined,
    qpdf(kit, task, { inputFile, outputFile: input, json: "2", jsonKey: ["pages", "qpdf"] }),
  ]);
  const encrypting = rewrite.password !== undefined;
  if (claim && encrypting) task.warn("pdfa_dropped", "PDF/A forbids encryption, so the result is no longer PDF/A.");
  const edits = { keep: rewrite.keep, strip: rewrite.strip, pdfaClaim: encrypting ? undefined : claim };
  const { signed, hasPhotos } = await kit.runStep("editPdf", task, { input, output }, edits);
  if (signed)
    task.warn("signature_broken", "The PDF was digitally signed. The signature does not hold for the result.");
  if (!hasPhotos || !rewrite.strip) return { inputFile, updateFromJson: output };
  const blanked = join(task.workDir, "blanked.pdf");
  await kit.runStep("blankPhotoTags", task, { input: inputFile, output: blanked }, null);
  return { inputFile: blanked, updateFromJson: output };
}

/** Changes the document itself, where copying pages into a new one would lose its bookmarks and forms. */
export async function rewritePdf(kit: Kit, task: Task, from: string, to: string, rewrite: Rewrite): Promise<void> {
  const { keep, linearize, password } = rewrite;
  const range = pageRuns(keep ?? []).map(({ first, last }) => `${first}-${last}`);
  await qpdf(kit, task, {
    ...(keep || !task.inputMadeHere ? await planChanges(kit, task, from, rewrite) : { inputFile: from }),
    outputFile: to,
    // PDF/A requires it.
    newlineBeforeEndstream: "",
    // Pages often share one list of pictures, which would keep those of the dropped pages.
    ...(keep && { pages: [{ file: ".", range: range.join(",") }], removeUnreferencedResources: "yes" }),
    ...(linearize && { linearize: "" }),
    ...(password !== undefined && { encrypt: { userPassword: password, ownerPassword: password, "256bit": {} } }),
  });
}
