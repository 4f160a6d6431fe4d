import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { HistoryEntry } from "../../src/core/history";
import { Button, DownloadAll } from "../ui";

export type Selection = {
  entries: HistoryEntry[];
  has(entry: HistoryEntry): boolean;
  set(entries: HistoryEntry[], selected: boolean): void;
};

/** It reaches across pages. An entry that is `shown` counts as it stands now, so one with no files left drops out. */
export function useSelection(shown: HistoryEntry[]): Selection {
  const [chosen, setChosen] = useState<HistoryEntry[]>([]);
  const entries = chosen
    .map((entry) => shown.find(({ id }) => id === entry.id) ?? entry)
    .filter(({ can_delete }) => can_delete);
  return {
    entries,
    has: (entry) => entries.some(({ id }) => id === entry.id),
    set(changed, selected) {
      const isUnchanged = (entry: HistoryEntry): boolean => changed.every(({ id }) => id !== entry.id);
      setChosen((old) => [...old.filter(isUnchanged), ...(selected ? changed : [])]);
    },
  };
}

type Props = { shown: HistoryEntry[]; selection: Selection; onDelete(): void; onChanged(): void };

export function SelectionBar({ shown, selection, onDelete, onChanged }: Props): VNode {
  const { entries } = selection;
  const selectable = shown.filter(({ can_delete }) => can_delete);
  const isWholePage = selectable.length > 0 && selectable.every(selection.has);
  const withResults = entries.filter(({ outputs }) => outputs.left > 0).map(({ id }) => id);
  const without = entries.length - withResults.length;
  return (
    <div class="history-selection">
      <label>
        <input
          type="checkbox"
          checked={isWholePage}
          indeterminate={!isWholePage && selectable.some(selection.has)}
          disabled={selectable.length === 0}
          onChange={(event) => selection.set(selectable, event.currentTarget.checked)}
        />
        Select this page
      </label>
      <span class="muted" role="status">
        {entries.length > 0 && `${entries.length} selected${without > 0 ? `, ${without} with no result` : ""}`}
      </span>
      {entries.length > 0 && (
        <Button kind="quiet" onClick={() => selection.set(entries, false)}>
          Select none
        </Button>
      )}
      {entries.length > 0 && (
        <div class="row end">
          <Button onClick={onDelete}>Delete selected</Button>
          <DownloadAll from="history/results" ids={withResults} onRefused={onChanged} />
        </div>
      )}
    </div>
  );
}
