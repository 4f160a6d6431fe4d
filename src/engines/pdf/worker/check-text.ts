import type { Reporter } from "../../../system/own-workers";
import { runProgram } from "../../../system/worker-programs";
import { listPages } from "../selection";

/** How often each letter and digit stands on a page. */
type Letters = Map<string, number>;

/** Readers of text merge letters that are printed over each other, and not always the same ones. */
const TOLERATED_SHARE = 0.02;

/** Undefined if the text cannot be read. */
async function lettersOfPages(path: string): Promise<Letters[] | undefined> {
  let page: Letters = new Map();
  const pages = [page];
  function onLine(line: string): void {
    for (const [letter] of line.normalize("NFKD").matchAll(/[\p{L}\p{N}\f]/gu)) {
      // A form feed ends each page.
      if (letter === "\f") {
        page = new Map();
        pages.push(page);
      } else page.set(letter, (page.get(letter) ?? 0) + 1);
    }
  }
  const { code } = await runProgram(["pdftotext", "-raw", "-enc", "UTF-8", path, "-"], { onLine });
  return code === 0 ? pages : undefined;
}

function lacksLetters(before: Letters, after: Letters | undefined): boolean {
  let total = 0;
  let missing = 0;
  for (const [letter, count] of before) {
    total += count;
    missing += Math.max(0, count - (after?.get(letter) ?? 0));
  }
  return missing > total * TOLERATED_SHARE;
}

/** Warns of the pages on which text that could be searched in the input can no longer be. It may gain text. */
export async function checkText(reporter: Pick<Reporter, "warn">, input: string, result: string): Promise<void> {
  const [before = [], after] = await Promise.all([lettersOfPages(input), lettersOfPages(result)]);
  const pages = before.flatMap((letters, at) => (lacksLetters(letters, after?.[at]) ? [at + 1] : []));
  if (pages.length === 0) return;
  reporter.warn("content_missing", `Some text on ${listPages(pages)} can no longer be searched or copied.`);
}
