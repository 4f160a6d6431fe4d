import { ConvertdError } from "../core/errors";
import { parsePageFilter } from "./page-filter";
import { parsePageRange } from "./page-range";

const MAX_REPEATED_PAGES = 10_000;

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

/** The pages that a range names, each once and in the file's order. */
export function distinctPages(range: string | undefined, count: number): number[] {
  return [...new Set(selectPages(range, count))].sort((one, other) => one - other);
}

/** Whether a page passes `page_filter`. Without one, all do. */
export function passesFilter(filter: string | undefined, count: number): (page: number) => boolean {
  const passes = parsePageFilter(filter ?? "1-");
  if (!passes) throw new ConvertdError("invalid_range", "page_filter must be like odd,!1,r1.");
  return (page) => passes(page, count);
}

/** The pages of `page_range` that pass `page_filter`, each once and in the file's order. There may be none. */
export function chosenPages(options: { page_range?: string; page_filter?: string }, count: number): number[] {
  return distinctPages(options.page_range, count).filter(passesFilter(options.page_filter, count));
}
