import { parsePageRange } from "../../catalog/page-range";
import { ConvertdError } from "../../core/errors";

const MAX_REPEATED_PAGES = 10_000;

const MOST_RUNS_NAMED = 20;

export type PageRun = { first: number; last: number };

export const pagesInWords = (count: number): string => (count === 1 ? "1 page" : `${count} pages`);

/** The pages that a range names, in its order and with its repeats. No range names them all. */
export function selectPages(range: string | undefined, count: number, option = "page_range"): number[] {
  const spans = parsePageRange(range ?? "1-");
  if (!spans) throw new ConvertdError("invalid_range", `${option} must be like 1,3-5,7-.`);
  const pages: number[] = [];
  for (const { first, last } of spans) {
    if (first > count) {
      const message = `${option} asks for page ${first}, but the document has ${pagesInWords(count)}.`;
      throw new ConvertdError("invalid_range", message);
    }
    for (let page = first; page <= Math.min(last ?? count, count); page++) pages.push(page);
    if (pages.length > count + MAX_REPEATED_PAGES) {
      throw new ConvertdError("limit_exceeded", `${option} may repeat at most ${MAX_REPEATED_PAGES} pages.`);
    }
  }
  return pages;
}

/** Groups neighbours, because the engines take one span at a time. */
export function pageRuns(pages: readonly number[], longest = Number.POSITIVE_INFINITY): PageRun[] {
  const runs: PageRun[] = [];
  for (const page of pages) {
    const run = runs.at(-1);
    if (run && page === run.last + 1 && page - run.first < longest) run.last = page;
    else runs.push({ first: page, last: page });
  }
  return runs;
}

/** For a message, as in "page 2" or "pages 1-3, 7". */
export function listPages(pages: readonly number[]): string {
  const runs = pageRuns(pages.toSorted((a, b) => a - b));
  const named = runs.slice(0, MOST_RUNS_NAMED).map(({ first, last }) => (first === last ? first : `${first}-${last}`));
  return `${pages.length === 1 ? "page" : "pages"} ${named.join(", ")}${runs.length > named.length ? " and more" : ""}`;
}
