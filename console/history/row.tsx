import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api";
import { DownloadLink, Remarks, StatusBadge } from "../convert/outcome";
import { PreviewButton } from "../convert/preview";
import { type Conversion, isRunning } from "../convert/records";
import { formatName, messageOf } from "../convert/wording";
import { Button, formatBytes, formatTime } from "../ui";
import { DeleteButton } from "./delete";
import { RetryButton } from "./retry";

type Props = { conversion: Conversion; onChanged(): void; onQueued(): void };

export function HistoryRow({ conversion, onChanged, onQueued }: Props): VNode {
  const { id, input_name, status, output } = conversion;
  const [problem, setProblem] = useState("");
  const [deleted, setDeleted] = useState(false);
  const running = isRunning(conversion);

  async function cancel(): Promise<void> {
    await api("POST", `conversions/${id}/cancel`).catch((error) => setProblem(messageOf(error)));
    onChanged();
  }

  function onDeleted(): void {
    setDeleted(true);
    onChanged();
  }

  function detail(): string {
    if (deleted) return " · files deleted";
    if (output) return ` · ${formatBytes(output.size_bytes)}`;
    return status === "completed" ? " · result deleted or expired" : "";
  }

  return (
    <tr>
      <td>
        <div class="file-words">
          <bdi class="file-name">{input_name}</bdi>
          <span class="muted">
            {formatName(conversion.source_format)} → {conversion.target_format.toUpperCase()}
            {detail()}
          </span>
          <Remarks conversion={conversion} />
          {problem && running && <p class="remark-bad">{problem}</p>}
        </div>
      </td>
      <td>
        <StatusBadge conversion={conversion} />
      </td>
      <td class="muted">{formatTime(conversion.queued_at)}</td>
      <td>
        {!deleted && (
          <div class="file-actions">
            {output && <PreviewButton output={output} />}
            {output && <DownloadLink output={output} />}
            {(status === "failed" || status === "cancelled") && (
              <RetryButton conversion={conversion} onQueued={onQueued} />
            )}
            {running ? (
              <Button kind="quiet" aria-label={`Cancel ${input_name}`} onClick={cancel}>
                Cancel
              </Button>
            ) : (
              <DeleteButton conversion={conversion} onDeleted={onDeleted} />
            )}
          </div>
        )}
      </td>
    </tr>
  );
}
