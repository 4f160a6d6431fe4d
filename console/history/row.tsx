import type { VNode } from "preact";
import type { HistoryEntry } from "../../src/core/history";
import { hasEnded } from "../../src/core/records";
import { api } from "../api";
import { ProtectedBadge, Remarks, StatusBadge } from "../files/outcome";
import { OutputActions } from "../files/preview";
import { Button, Download, formatTime, useAction } from "../ui";
import { failureOfEntry, pathOf, summaryOf, titleOf } from "./entry";
import { JobFiles } from "./files";
import { RetryButton } from "./retry";

type Props = {
  entry: HistoryEntry;
  selected: boolean;
  onSelect(selected: boolean): void;
  onDelete(): void;
  onChanged(): void;
  onQueued(): void;
};

function Results({ entry, onChanged }: Pick<Props, "entry" | "onChanged">): VNode | null {
  const { first, count, left } = entry.outputs;
  if (left === 0) return null;
  if (first[0] && count === 1) return <OutputActions output={first[0]} onRefused={onChanged} />;
  // A job's own zip is named after its input, but is refused once it would lack a file.
  const path = left === count ? `${pathOf(entry)}/output` : `history/results?ids=${entry.id}`;
  return (
    <Download path={path} aria-label={`Download zip of ${titleOf(entry)}`} onRefused={onChanged}>
      Download zip
    </Download>
  );
}

export function HistoryRow({ entry, selected, onSelect, onDelete, onChanged, onQueued }: Props): VNode {
  const title = titleOf(entry);
  const running = !hasEnded(entry.status);
  const cancelling = useAction();

  async function cancel(): Promise<void> {
    await cancelling.run(() => api("POST", `${pathOf(entry)}/cancel`));
    onChanged();
  }

  const problem = entry.status === "failed" ? failureOfEntry(entry) : running && cancelling.error?.message;
  return (
    <tr>
      <td>
        <div class="history-subject">
          <input
            type="checkbox"
            aria-label={`Select ${title}`}
            checked={selected}
            disabled={!entry.can_delete}
            onChange={(event) => onSelect(event.currentTarget.checked)}
          />
          <div class="file-words">
            <bdi class="file-name">{title}</bdi>
            <span class="muted">{summaryOf(entry)}</span>
            <Remarks problem={problem} warnings={entry.warnings} />
            {(entry.inputs.count > 1 || entry.outputs.count > 1) && <JobFiles entry={entry} onChanged={onChanged} />}
          </div>
        </div>
      </td>
      <td>
        <div class="history-badges">
          <StatusBadge status={entry.status} percent={entry.progress_pct} />
          {entry.protected && <ProtectedBadge />}
        </div>
      </td>
      <td class="muted">{formatTime(entry.queued_at)}</td>
      <td>
        <div class="file-actions">
          <Results entry={entry} onChanged={onChanged} />
          {entry.can_retry && <RetryButton entry={entry} onQueued={onQueued} />}
          {running && (
            <Button kind="quiet" aria-label={`Cancel ${title}`} busy={cancelling.busy} onClick={cancel}>
              Cancel
            </Button>
          )}
          {entry.can_delete && (
            <Button kind="quiet" aria-label={`Delete ${title}`} onClick={onDelete}>
              Delete
            </Button>
          )}
        </div>
      </td>
    </tr>
  );
}
