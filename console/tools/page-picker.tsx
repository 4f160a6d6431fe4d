import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { ApiError } from "../api";
import { Button, Dialog, Failure, Loading, useLoad } from "../ui";
import type { ChainStep } from "./chain";
import { change, type Draft, type Input } from "./draft";
import { ArrangeGrid, ChooseGrid, CutGrid } from "./page-grids";
import { pagesAfter } from "./pages";
import { Thumbnail } from "./thumbnail";
import { coverOf, pictureOf, type Source } from "./thumbnails";
import "./pages.css";

const PICKERS = {
  choose: { title: "Choose pages", Grid: ChooseGrid, hint: "Tick the pages that this step is for." },
  cut: { title: "Choose where to cut", Grid: CutGrid, hint: "Tick each page that starts a part." },
  arrange: {
    title: "Arrange pages",
    Grid: ArrangeGrid,
    hint: "Drag a page or use its arrows, turn it, or untick it to leave it out.",
  },
};

type Props = { draft: Draft; index: number; picks: keyof typeof PICKERS };

function sourceOf(input: Input | undefined): Source {
  return { fileId: input?.file?.id ?? "", password: input?.password || undefined };
}

async function countPages(input: Input, signal: AbortSignal): Promise<number> {
  try {
    return (await coverOf(sourceOf(input), signal))?.total ?? 0;
  } catch (error) {
    const isLocked = error instanceof ApiError && ["password_required", "wrong_password"].includes(error.code);
    throw new Error(`${input.name}: ${isLocked ? "Type its password in its row first." : (error as Error).message}`);
  }
}

function PagesDialog({ draft, index, picks, onClose }: Props & { onClose(): void }): VNode {
  const { title, Grid, hint } = PICKERS[picks];
  const earlier = draft.steps.slice(0, index);
  const inputs = earlier.some(({ op }) => op === "merge") ? draft.inputs : draft.inputs.slice(0, 1);
  const open = useMemo(() => new AbortController(), []);
  useEffect(() => () => open.abort(), [open]);
  const { data, error, reload } = useLoad(async () => {
    return pagesAfter(earlier, await Promise.all(inputs.map((input) => countPages(input, open.signal))));
  }, []);

  function thumbnail(place: number, further = 0): VNode {
    const { input = 0, number = 1, turn = 0 } = data?.[place - 1] ?? {};
    const load = (signal: AbortSignal): Promise<string | undefined> =>
      pictureOf(sourceOf(inputs[input]), number, signal);
    return <Thumbnail turn={(turn + further) % 360} load={load} />;
  }

  function apply(steps: ChainStep[]): void {
    change(draft, { steps });
    onClose();
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <p class="muted hint">
        {hint}
        {inputs.length < draft.inputs.length && ` This is ${inputs[0]?.name}. The same is done to every file.`}
      </p>
      {error && <Failure error={error} retry={reload} />}
      {!error && !data && <Loading />}
      {data && <Grid steps={draft.steps} index={index} total={data.length} thumbnail={thumbnail} onApply={apply} />}
    </Dialog>
  );
}

/** The button that opens the thumbnails of the pages as a step will meet them. */
export function PagePicker(props: Props): VNode {
  const { draft, picks } = props;
  const [open, setOpen] = useState(false);
  const isReady = draft.inputs.length > 0 && draft.inputs.every(({ file }) => file);
  return (
    <>
      <Button disabled={!isReady} onClick={() => setOpen(true)}>
        {PICKERS[picks].title}
      </Button>
      {open && <PagesDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
