import { ConvertdError } from "../../../core/errors";
import { serveFunctions, type WorkerJob } from "../../../system/own-workers";
import { removeAuthors } from "./authors";
import { checkInput } from "./check-input";
import { compareWithInput, readInputWords } from "./compare";
import { warnOfMissingGlyphs } from "./glyphs";
import { checkImportedText } from "./imported-text";
import { prepareWorkbook } from "./stored-results";

async function finishPlainText({ input, output }: WorkerJob, { notes }: { notes: string[] }): Promise<void> {
  // Decoding drops the byte order mark.
  const text = new TextDecoder().decode(await Bun.file(input).bytes());
  if (!text.trim()) throw new ConvertdError("nothing_to_convert", "This document has no text outside its pictures.");
  await Bun.write(output, notes.length > 0 ? `${text}\n${notes.join("\n")}\n` : text);
}

const FUNCTIONS = {
  checkImportedText,
  prepareWorkbook,
  compareWithInput,
  readInputWords,
  checkInput,
  finishPlainText,
  removeAuthors,
  warnOfMissingGlyphs,
};

export type OfficeFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
