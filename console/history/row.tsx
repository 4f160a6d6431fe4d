import type { VNode } from "preact";
import type { HistoryEntry } from "../../src/core/history";
import { hasEnded } from "../../src/core/records";
import { api } from "../api";
import { STATUSES } from "../convert/outcome";
import { Badge, Button, Download, formatTime, useAction } from "../ui";
import { Message } from "../wording";
import { failureOf, pathOf, summaryOf, titleOf } from "./entry";
import { JobFiles, ResultActions } from "./files";
import { RetryButton } from "./retry";

type Props = {
  entry: HistoryEntry;
  selected: boolean;
  onSelect(selected: boolean): void;
  onDelete(): void;
  onChanged(): void;
  onQueued(): void;
};

function Status({ entry }: { entry: HistoryEntry }): VNode {
  const { status, progress_pct } = entry;
  const { label, tone } = STATUSES[status];
  return (
    <div class="history-badges">
      <Badge tone={tone}>{status === "processing" && progress_pct > 0 ? `${label} ${progress_pct}%` : label}</Badge>
      {entry.protected && <Badge tone="neutral">Protected</Badge>}
    </div>
  );
}

function Results({ entry, onChanged }: Pick<Props, "entry" | "onChanged">): VNode | null {
  const { first, count, left } = entry.outputs;
  if (left === 0) return null;
  if (first[0] && count === 1) return <ResultActions file={first[0]} onRefused={onChanged} />;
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

  const problem = entry.status === "failed" ? failureOf(entry) : running && cancelling.error?.message;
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
            {problem && (
              <p class="remark-bad">
                <Message text={problem} />
              </p>
            )}
            {entry.warnings.map(({ message }) => (
              <p key={message} class="remark-warn">
                <Message text={message} />
              </p>
            ))}
            {(entry.inputs.count > 1 || entry.outputs.count > 1) && <JobFiles entry={entry} onChanged={onChanged} />}
          </div>
        </div>
      </td>
      <td>
        <Status entry={entry} />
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
