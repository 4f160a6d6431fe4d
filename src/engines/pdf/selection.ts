export { pagesInWords, selectPages } from "../../catalog/page-selection";

const MOST_RUNS_NAMED = 20;

export type PageRun = { first: number; last: number };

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
