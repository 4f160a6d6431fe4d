// A filter says which pages take part, where a range lists them. It suits files of any length.

/** Whether a page, counted from 1, of a file with `count` pages passes. */
export type PageFilter = (page: number, count: number) => boolean;

type Term = { excludes: boolean; covers: PageFilter };

const MAX_TERMS = 500;
const PAGE = String.raw`r?0*[1-9]\d{0,6}`;
const SPAN = new RegExp(`^(${PAGE})(?:(-)(${PAGE})?)?$`);

/** `r1` is the last page, and `r2` the one before it. */
function numberOf(page: string, count: number): number {
  return page.startsWith("r") ? count + 1 - Number(page.slice(1)) : Number(page);
}

function parseTerm(text: string): Term | undefined {
  const excludes = text.startsWith("!");
  const pages = excludes ? text.slice(1) : text;
  if (pages === "odd" || pages === "even")
    return { excludes, covers: (page) => (page % 2 === 1) === (pages === "odd") };
  const [, first, dash, last = dash ? "r1" : first] = SPAN.exec(pages) ?? [];
  if (!first || !last || Number(last) < Number(first)) return undefined;
  return { excludes, covers: (page, count) => page >= numberOf(first, count) && page <= numberOf(last, count) };
}

/** Reads a filter such as `odd,!1,r2-`. The last term that covers a page decides. Exclusions alone start from all pages. */
export function parsePageFilter(text: string): PageFilter | undefined {
  const terms = text.split(",", MAX_TERMS + 1).map((term) => parseTerm(term.trim()));
  if (terms.length > MAX_TERMS || !terms.every((term) => term !== undefined)) return undefined;
  const passesOthers = terms.every(({ excludes }) => excludes);
  return (page, count) => {
    const deciding = terms.findLast(({ covers }) => covers(page, count));
    return deciding ? !deciding.excludes : passesOthers;
  };
}
