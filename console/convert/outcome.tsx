import type { VNode } from "preact";
import { Badge, Download } from "../ui";
import { Message } from "../wording";
import type { Conversion, Output } from "./records";
import { failureOf } from "./wording";

export const STATUSES = {
  queued: { label: "Queued", tone: "neutral" },
  scanning: { label: "Scanning", tone: "busy" },
  processing: { label: "Converting", tone: "busy" },
  completed: { label: "Done", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
  cancelled: { label: "Cancelled", tone: "neutral" },
} as const;

export function StatusBadge({ conversion: { status, progress_pct } }: { conversion: Conversion }): VNode {
  const { label, tone } = STATUSES[status];
  return <Badge tone={tone}>{status === "processing" && progress_pct > 0 ? `${label} ${progress_pct}%` : label}</Badge>;
}

/** Why it failed, and what the result could not hold. */
export function Remarks({ conversion }: { conversion: Conversion }): VNode {
  return (
    <>
      {conversion.status === "failed" && (
        <p class="remark-bad">
          <Message text={failureOf(conversion)} />
        </p>
      )}
      {conversion.warnings.map(({ message }) => (
        <p key={message} class="remark-warn">
          <Message text={message} />
        </p>
      ))}
    </>
  );
}

export function DownloadLink({ output }: { output: Output }): VNode {
  return (
    <Download path={`files/${output.file_id}/content`} aria-label={`Download ${output.filename}`}>
      Download
    </Download>
  );
}
