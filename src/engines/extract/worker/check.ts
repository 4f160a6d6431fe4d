import { readWords } from "../../../readers/words";
import { warnOfDifferences } from "../../../readers/words/compare";
import { BODY, hidden, type Reading } from "../../../readers/words/reading";
import type { WorkerJob } from "../../../system/own-workers";
import type { Block } from "./content";
import { writeText } from "./write-text";

const INPUT_BYTES = 2 ** 20;

/** Looks for the words of a docx or pptx in what was read from it. A check that cannot run says nothing. */
export async function checkWords(job: WorkerJob, format: "docx" | "pptx", blocks: Block[]): Promise<void> {
  const read = await readWords(job.input, format, INPUT_BYTES).catch(() => undefined);
  if (!read) return;
  const input = {
    ...read,
    passages: read.passages.map((each) => (each.unprinted ? { ...each, ...hidden(each) } : each)),
  };
  const result: Reading = { passages: [{ ...BODY, text: writeText(blocks) }], isPartial: false };
  // A header loses the words around its page number.
  warnOfDifferences({ input, target: "txt", excused: ["margin", "margin shape"], lacksFont: false }, result, job.warn);
}
