import { parsePageRange, splitRanges } from "../../src/catalog/page-range";
import { type ChainStep, newStep } from "./chain";

// Between the pages that a person points at, and the options that say the same. A step's options stay the only record.

/** A page of one of the inputs, and how far the steps so far have turned it. */
export type Page = { input: number; number: number; turn: number };

/** A page in the arranging grid. `number` is its place before the step. */
export type Placed = { id: number; number: number; turn: number; kept: boolean };

const ANGLES = [90, 180, 270];

export function numbersUpTo(last: number, first = 1): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, at) => first + at);
}

/** A range that is empty or wrong stands for all pages. */
export function numbersIn(range: string | undefined, total: number): number[] {
  const spans = parsePageRange(range ?? "") ?? [{ first: 1, last: null }];
  return spans.flatMap(({ first, last }) => numbersUpTo(Math.min(last ?? total, total), first));
}

/** Writes 3, 1, 2 as "3,1-2". */
export function rangeOf(numbers: number[]): string {
  const spans: [number, number][] = [];
  for (const number of numbers) {
    const open = spans.at(-1);
    if (open?.[1] === number - 1) open[1] = number;
    else spans.push([number, number]);
  }
  return spans.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)).join(",");
}

function isPlainTurn({ op, values }: ChainStep): boolean {
  return op === "rotate" && !values.page_filter;
}

function turned<Turning extends { turn: number }>(pages: Turning[], { values }: ChainStep): Turning[] {
  const chosen = new Set(numbersIn(values.page_range, pages.length));
  const angle = Number(values.angle) || 0;
  return pages.map((page, at) => (chosen.has(at + 1) ? { ...page, turn: (page.turn + angle) % 360 } : page));
}

/** The pages of the first file that these steps leave. `totals` has each input's number of pages. */
export function pagesAfter(steps: ChainStep[], totals: number[]): Page[] {
  let files = totals.map((total, input) => numbersUpTo(total).map((number) => ({ input, number, turn: 0 })));
  for (const step of steps) {
    if (step.op === "merge") files = [files.flat()];
    if (isPlainTurn(step)) files = files.map((pages) => turned(pages, step));
    if (step.op !== "pages") continue;
    files = files.map((pages) => numbersIn(step.values.page_range, pages.length).flatMap((at) => pages[at - 1] ?? []));
  }
  return files[0] ?? [];
}

/** The steps right after the one at `index` that only turn pages. Arranging reads and rewrites them too. */
function turnsAfter(steps: ChainStep[], index: number): ChainStep[] {
  const later = steps.slice(index + 1);
  const end = later.findIndex((step) => !isPlainTurn(step));
  return end < 0 ? later : later.slice(0, end);
}

export function arrangementOf(steps: ChainStep[], index: number, total: number): Placed[] {
  const numbers = numbersIn(steps[index]?.values.page_range, total);
  const unturned = numbers.map((number) => ({ number, turn: 0, kept: true }));
  const kept = turnsAfter(steps, index).reduce(turned, unturned);
  const present = new Set(numbers);
  const dropped = numbersUpTo(total).filter((number) => !present.has(number));
  return [...kept, ...dropped.map((number) => ({ number, turn: 0, kept: false }))].map((page, id) => ({ ...page, id }));
}

export function withValues(steps: ChainStep[], index: number, values: Record<string, string>): ChainStep[] {
  return steps.map((step, at) => (at === index ? { ...step, values: { ...step.values, ...values } } : step));
}

export function withArrangement(steps: ChainStep[], index: number, arrangement: Placed[]): ChainStep[] {
  const kept = arrangement.filter((page) => page.kept);
  const turns = ANGLES.flatMap((angle) => {
    const places = kept.flatMap(({ turn }, at) => (turn === angle ? [at + 1] : []));
    return places.length > 0 ? [newStep("rotate", { angle: `${angle}`, page_range: rangeOf(places) })] : [];
  });
  const ordered = withValues(steps, index, { page_range: rangeOf(kept.map(({ number }) => number)) });
  return ordered.toSpliced(index + 1, turnsAfter(steps, index).length, ...turns);
}

/** The pages, other than the first, that a split's options start a part at. */
export function cutsOf({ values }: ChainStep, total: number): number[] {
  const every = Number(values.every);
  const starts = every
    ? numbersUpTo(total).filter((number) => (number - 1) % every === 0)
    : (splitRanges(values.ranges ?? "") ?? []).flatMap((range) => numbersIn(range, total).slice(0, 1));
  return starts.filter((number) => number > 1);
}

export function rangesOfCuts(cuts: number[]): string {
  const starts = [1, ...cuts.toSorted((a, b) => a - b)];
  const partAt = (first: number, next?: number): string => (next ? rangeOf(numbersUpTo(next - 1, first)) : `${first}-`);
  return starts.map((first, at) => partAt(first, starts[at + 1])).join(";");
}
