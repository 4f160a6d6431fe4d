import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "../ui";
import type { ChainStep } from "./chain";
import * as ranges from "./pages";
import { Icon, useReorder } from "./reorder";

export type GridProps = {
  steps: ChainStep[];
  index: number;
  total: number;
  /** The picture of a page, by its place before the step, turned further by `turn`. */
  thumbnail(number: number, turn?: number): VNode;
  onApply(steps: ChainStep[]): void;
};

type FrameProps = { summary: string; tools?: ComponentChildren; onApply?(): void; children: ComponentChildren };

/** The buttons come first, so that the keyboard need not pass every page to reach them. */
function Frame({ summary, tools, onApply, children }: FrameProps): VNode {
  return (
    <>
      <div class="row spread">
        <span role="status">{summary}</span>
        <div class="row">
          {tools}
          <Button kind="primary" disabled={!onApply} onClick={onApply}>
            Apply
          </Button>
        </div>
      </div>
      <ol class="page-grid" aria-label="Pages">
        {children}
      </ol>
    </>
  );
}

type TickProps = { label: string; checked: boolean; onClick(event: MouseEvent): void; children: ComponentChildren };

/** The dialog lies inside the tool's form, which Enter on a checkbox would run. */
function ignoreEnter(event: KeyboardEvent): void {
  if (event.key === "Enter") event.preventDefault();
}

function Tick({ label, checked, onClick, children }: TickProps): VNode {
  return (
    <label>
      {children}
      <span class="page-caption">
        <input type="checkbox" checked={checked} onClick={onClick} onKeyDown={ignoreEnter} />
        {label}
      </span>
    </label>
  );
}

function withTicks(ticked: ReadonlySet<number>, numbers: number[], on: boolean): Set<number> {
  const changed = new Set(ticked);
  for (const number of numbers) {
    if (on) changed.add(number);
    else changed.delete(number);
  }
  return changed;
}

export function ChooseGrid({ steps, index, total, thumbnail, onApply }: GridProps): VNode {
  const all = ranges.numbersUpTo(total);
  const [chosen, setChosen] = useState(() => new Set(ranges.numbersIn(steps[index]?.values.page_range, total)));
  const lastClicked = useRef(1);

  function tick(number: number, { shiftKey }: MouseEvent): void {
    const from = shiftKey ? lastClicked.current : number;
    lastClicked.current = number;
    const span = ranges.numbersUpTo(Math.max(from, number), Math.min(from, number));
    setChosen(withTicks(chosen, span, !chosen.has(number)));
  }

  function apply(): void {
    const page_range = chosen.size === total ? "" : ranges.rangeOf(all.filter((number) => chosen.has(number)));
    onApply(ranges.withValues(steps, index, { page_range }));
  }

  const tools = (
    <>
      <Button onClick={() => setChosen(new Set(all))}>All</Button>
      <Button onClick={() => setChosen(new Set())}>None</Button>
    </>
  );
  return (
    <Frame summary={`${chosen.size} of ${total} chosen`} tools={tools} onApply={chosen.size > 0 ? apply : undefined}>
      {all.map((number) => (
        <li key={number} data-ticked={chosen.has(number)}>
          <Tick label={`Page ${number}`} checked={chosen.has(number)} onClick={(event) => tick(number, event)}>
            {thumbnail(number)}
          </Tick>
        </li>
      ))}
    </Frame>
  );
}

export function CutGrid({ steps, index, total, thumbnail, onApply }: GridProps): VNode {
  const [cuts, setCuts] = useState(() => new Set(steps[index] && ranges.cutsOf(steps[index], total)));

  function apply(): void {
    onApply(ranges.withValues(steps, index, { ranges: ranges.rangesOfCuts([...cuts]), every: "", at_bookmarks: "" }));
  }

  function toggle(number: number, event: MouseEvent): void {
    // The first page always starts a part.
    if (number === 1) event.preventDefault();
    else setCuts(withTicks(cuts, [number], !cuts.has(number)));
  }

  return (
    <Frame summary={cuts.size > 0 ? `${cuts.size + 1} parts` : "1 part"} onApply={cuts.size > 0 ? apply : undefined}>
      {ranges.numbersUpTo(total).map((number) => {
        const starts = number === 1 || cuts.has(number);
        return (
          <li key={number} data-ticked={starts}>
            <Tick label={`Page ${number}`} checked={starts} onClick={(event) => toggle(number, event)}>
              {thumbnail(number)}
            </Tick>
          </li>
        );
      })}
    </Frame>
  );
}

export function ArrangeGrid({ steps, index, total, thumbnail, onApply }: GridProps): VNode {
  const [pages, setPages] = useState(() => ranges.arrangementOf(steps, index, total));
  const reorder = useReorder(pages, setPages, "row");
  const keptCount = pages.filter(({ kept }) => kept).length;
  const edit = (at: number, page: ranges.Placed): void => setPages(pages.with(at, page));
  const keepAll = (kept: boolean): void => setPages(pages.map((page) => ({ ...page, kept })));
  const apply = (): void => onApply(ranges.withArrangement(steps, index, pages));
  const tools = (
    <>
      {reorder.status}
      <Button onClick={() => keepAll(true)}>All</Button>
      <Button onClick={() => keepAll(false)}>None</Button>
    </>
  );
  return (
    <Frame summary={`${keptCount} of ${pages.length} kept`} tools={tools} onApply={keptCount > 0 ? apply : undefined}>
      {pages.map((page, at) => (
        <li key={page.id} {...reorder.dragProps(at)} data-dropped={!page.kept}>
          <Tick
            label={`Page ${page.number}`}
            checked={page.kept}
            onClick={() => edit(at, { ...page, kept: !page.kept })}
          >
            {thumbnail(page.number, page.turn)}
          </Tick>
          <div class="page-buttons">
            {reorder.buttons(at, `page ${page.number}`)}
            <Button
              kind="quiet"
              class="icon-button"
              aria-label={`Turn page ${page.number}${page.turn ? `, now turned by ${page.turn}°` : ""}`}
              onClick={() => edit(at, { ...page, turn: (page.turn + 90) % 360 })}
            >
              <Icon path="M13 8a5 5 0 1 1-1.6-3.7L13 6m0-3.5V6H9.5" />
            </Button>
          </div>
        </li>
      ))}
    </Frame>
  );
}
