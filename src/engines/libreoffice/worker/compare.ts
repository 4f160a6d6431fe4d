import { type FormatId, isOfKind } from "../../../catalog/formats";
import { readWords } from "../../../readers/words";
import { type Comparison, warnOfDifferences } from "../../../readers/words/compare";
import type { Reading } from "../../../readers/words/reading";
import type { WorkerJob } from "../../../system/own-workers";

/** A result is read much further than its input, because LibreOffice writes the same words at greater length. */
const INPUT_BYTES = 2 ** 20;
const RESULT_BYTES = 8 * 2 ** 20;
/** A long sheet is much the same all the way down, so its start stands for the rest. */
const SHEET_BYTES = 2 ** 18;

export function readInputWords({ input }: WorkerJob, { format }: { format: FormatId }): Promise<Reading | undefined> {
  const limit = isOfKind(format, "sheet") ? SHEET_BYTES : INPUT_BYTES;
  return readWords(input, format, limit).catch(() => undefined);
}

/** The job's input is the result of the conversion. */
export async function compareWithInput(job: WorkerJob, comparison: Comparison): Promise<void> {
  const { input, target } = comparison;
  const limit = input.isPartial && input.sheets ? SHEET_BYTES : RESULT_BYTES;
  const result = await readWords(job.input, target, limit).catch(() => undefined);
  if (!result || (result.isPartial && result.passages.length === 0)) return;
  warnOfDifferences(comparison, result, job.warn);
}
