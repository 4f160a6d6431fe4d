import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { EntryFile, HistoryEntry } from "../../src/core/history";
import { api } from "../api";
import { forgetFiles } from "../convert/workspace";
import { counted } from "../files/wording";
import { Button, Dialog, Failure, useAction } from "../ui";
import { titleOf } from "./entry";

const MOST_LISTED = 8;

type Kept = Pick<EntryFile, "file_id" | "filename">;

function Names({ items }: { items: { name: string; note?: string }[] }): VNode {
  return (
    <ul class="history-doomed">
      {items.slice(0, MOST_LISTED).map(({ name, note }, position) => (
        <li key={position}>
          <bdi>{name}</bdi> {note && <span class="muted">({note})</span>}
        </li>
      ))}
      {items.length > MOST_LISTED && <li class="muted">and {items.length - MOST_LISTED} more</li>}
    </ul>
  );
}

function storedFiles({ inputs, outputs }: HistoryEntry): string {
  const counts = [inputs.left && counted(inputs.left, "original"), outputs.left && counted(outputs.left, "result")];
  return counts.filter(Boolean).join(", ");
}

type Props = { entries: HistoryEntry[]; onDeleted(): void; onClose(): void };

export function DeleteDialog({ entries, onDeleted, onClose }: Props): VNode {
  const [kept, setKept] = useState<Kept[]>([]);
  const { busy, error, run } = useAction();

  async function confirm(): Promise<void> {
    const answer = await api<{ kept: Kept[] }>("POST", "history/delete", { ids: entries.map(({ id }) => id) });
    const ids = entries.flatMap(({ inputs, outputs }) => [...inputs.first, ...outputs.first].map((one) => one.file_id));
    forgetFiles(ids.filter((id) => answer.kept.every(({ file_id }) => file_id !== id)));
    onDeleted();
    if (answer.kept.length > 0) setKept(answer.kept);
    else onClose();
  }

  if (kept.length > 0) {
    return (
      <Dialog key="kept" title={`${counted(kept.length, "file")} kept`} onClose={onClose}>
        <Names items={kept.map(({ filename }) => ({ name: filename }))} />
        <p class="muted">
          A job that is still running, such as a retry, needs {kept.length === 1 ? "this file" : "these files"}. Wait
          for it or cancel it, and delete again.
        </p>
        <div class="row end">
          <Button autofocus onClick={onClose}>
            OK
          </Button>
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title="Delete these files?" onClose={onClose}>
      <Names items={entries.map((entry) => ({ name: titleOf(entry), note: storedFiles(entry) }))} />
      <p class="muted">
        This cannot be undone. The entries stay in the history. An original is kept if a running job needs it, or if it
        is another entry's result.
      </p>
      {error && <Failure error={error} />}
      <div class="row end">
        <Button onClick={onClose}>Keep</Button>
        <Button kind="danger" busy={busy} onClick={() => run(confirm)}>
          Delete
        </Button>
      </div>
    </Dialog>
  );
}
