import type { ComponentProps, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../ui";

export type Reorder = {
  /** Makes a list's item one that can be dragged, and dropped on. */
  dragProps(index: number): ComponentProps<"li">;
  /** Its buttons, which also take the arrow keys, Home and End. */
  buttons(index: number, name: string): VNode;
  /** Tells a screen reader where an item went. */
  status: VNode;
};

const ICONS = {
  column: { earlier: "M4 10l4-4 4 4", later: "M4 6l4 4 4-4" },
  row: { earlier: "M10 4L6 8l4 4", later: "M6 4l4 4-4 4" },
};

export function Icon({ path }: { path: string }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

function placeForKey(key: string, index: number, last: number): number | undefined {
  const places = { ArrowUp: index - 1, ArrowLeft: index - 1, ArrowDown: index + 1, ArrowRight: index + 1 };
  return ({ ...places, Home: 0, End: last } as Record<string, number>)[key];
}

/** Lets a list be put in order by mouse, by touch and by keyboard. */
export function useReorder<Item>(items: Item[], onChange: (items: Item[]) => void, flow: keyof typeof ICONS): Reorder {
  const [said, setSaid] = useState("");
  const [over, setOver] = useState<number>();
  const dragged = useRef<number | undefined>(undefined);
  const focused = useRef<Element | null>(null);
  const last = items.length - 1;

  // An element loses the focus when it is moved in the page.
  useLayoutEffect(() => {
    if (focused.current instanceof HTMLElement) focused.current.focus();
    focused.current = null;
  });

  function move(from: number, to: number, name = "It"): void {
    if (to < 0 || to > last || to === from) return;
    onChange(items.toSpliced(from, 1).toSpliced(to, 0, ...items.slice(from, from + 1)));
    setSaid(`${name} is now ${to + 1} of ${items.length}.`);
  }

  const dragProps = (index: number): ComponentProps<"li"> => ({
    draggable: last > 0,
    class: over === index ? `drop-${index < (dragged.current ?? 0) ? "before" : "after"}` : undefined,
    // Otherwise the mouse could not select a field's text.
    onPointerDown({ currentTarget, target }) {
      currentTarget.draggable = last > 0 && !(target instanceof HTMLInputElement);
    },
    onDragStart({ dataTransfer }) {
      dragged.current = index;
      dataTransfer?.setData("application/x-position", `${index}`);
    },
    onDragOver(event) {
      if (dragged.current === undefined) return;
      event.preventDefault();
      setOver(index === dragged.current ? undefined : index);
    },
    onDrop(event) {
      if (dragged.current === undefined) return;
      event.preventDefault();
      move(dragged.current, index);
    },
    onDragEnd() {
      dragged.current = undefined;
      setOver(undefined);
    },
  });

  function buttons(index: number, name: string): VNode {
    function press(event: Event, to: number | undefined): void {
      if (to === undefined) return;
      event.preventDefault();
      if (to >= 0 && to <= last && to !== index) focused.current = document.activeElement;
      move(index, to, name);
    }
    const button = (way: "earlier" | "later", to: number): VNode => (
      <Button
        kind="quiet"
        class={to < 0 || to > last ? "icon-button at-end" : "icon-button"}
        aria-label={`Move ${name} ${way}`}
        onClick={(event) => press(event, to)}
        onKeyDown={(event) => press(event, placeForKey(event.key, index, last))}
      >
        <Icon path={ICONS[flow][way]} />
      </Button>
    );
    return (
      <>
        {button("earlier", index - 1)}
        {button("later", index + 1)}
      </>
    );
  }

  const status = (
    <span class="visually-hidden" role="status">
      {said}
    </span>
  );
  return { dragProps, buttons, status };
}
