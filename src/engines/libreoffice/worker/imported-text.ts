import { xmlReader } from "../../../readers/xml";
import { lines } from "../../../system/lines";
import type { WorkerJob } from "../../../system/own-workers";
import { findProgram } from "../../../system/platform";
import { startInWorker } from "../../../system/process";
import { readParts } from "./packages";

// LibreOffice cuts a PDF's text into boxes, often in the middle of a word. So letters are compared, and not words.

const MISSING_TO_WARN = { count: 10, share: 0.05 };

function countLetters(text: string, counts: Map<string, number>, step: number): number {
  const letters = text.normalize("NFKD").match(/[\p{L}\p{N}]/gu) ?? [];
  for (const letter of letters) counts.set(letter, (counts.get(letter) ?? 0) + step);
  return letters.length;
}

function subtractDocxLetters(xml: string, counts: Map<string, number>): void {
  // Each text box is written twice, the second time for older programs.
  let fallbacks = 0;
  let inText = false;
  const reader = xmlReader({
    open({ name }) {
      if (name === "mc:Fallback") fallbacks++;
      inText = name === "w:t" && fallbacks === 0;
    },
    close({ name }) {
      if (name === "mc:Fallback") fallbacks--;
      inText = false;
    },
    text(text) {
      if (inText) countLetters(text, counts, -1);
    },
  });
  reader.write(xml);
}

/** Takes a PDF and the docx that was made of it, and warns if the docx lacks some of its text. */
export async function checkImportedText(job: WorkerJob, _args: null): Promise<void> {
  const [pdf = "", docx = ""] = job.inputs;
  const counts = new Map<string, number>();
  let total = 0;
  const command = [findProgram("pdftotext") ?? "pdftotext", "-q", "-enc", "UTF-8", pdf, "-"];
  const child = startInWorker({ command, env: process.env as Record<string, string> });
  for await (const line of lines(child.stdout)) total += countLetters(line, counts, 1);
  await child.exited;
  for (const part of (await readParts(docx, /^word\/document\.xml$/)).values()) {
    subtractDocxLetters(part.toString(), counts);
  }
  const missing = [...counts.values()].reduce((sum, count) => sum + Math.max(0, count), 0);
  if (missing < MISSING_TO_WARN.count || missing < total * MISSING_TO_WARN.share) return;
  const share = Math.round((100 * missing) / total);
  job.warn(
    "content_missing",
    `${share}% of the PDF's text is not in the docx as text. The txt target gives all of it.`,
  );
}
