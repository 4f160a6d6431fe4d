import type { VNode } from "preact";
import { Badge } from "../ui";
import { Message } from "../wording";
import "./rows.css";

// How a file's upload or job is going, in the same words on Convert, in the tools and in History.

export const STATUSES = {
  queued: { label: "Queued", tone: "neutral" },
  scanning: { label: "Scanning", tone: "busy" },
  processing: { label: "Converting", tone: "busy" },
  completed: { label: "Done", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
  cancelled: { label: "Cancelled", tone: "neutral" },
} as const;

export function StatusBadge({ status, percent }: { status: keyof typeof STATUSES; percent: number }): VNode {
  const { label, tone } = STATUSES[status];
  return <Badge tone={tone}>{status === "processing" && percent > 0 ? `${label} ${percent}%` : label}</Badge>;
}

export function ProtectedBadge(): VNode {
  return <Badge tone="neutral">Protected</Badge>;
}

export function Progress({ label, percent }: { label: string; percent: number }): VNode {
  return (
    <div class="file-progress">
      <progress max={100} value={percent} aria-label={label} />
      <span class="muted">{percent > 0 && percent < 100 ? `${label} ${percent}%` : label}</span>
    </div>
  );
}

/** `percent` is undefined while the file waits for its turn. */
export function UploadProgress({ percent }: { percent?: number }): VNode {
  if (percent === undefined) return <Progress label="Waiting to upload" percent={0} />;
  return <Progress label={percent < 100 ? "Uploading" : "Checking"} percent={percent} />;
}

type RemarksProps = { problem?: string | false; warnings?: { message: string }[] };

/** What went wrong, and what the result could not hold. */
export function Remarks({ problem, warnings = [] }: RemarksProps): VNode {
  return (
    <>
      {problem && (
        <p class="remark-bad">
          <Message text={problem} />
        </p>
      )}
      {warnings.map(({ message }) => (
        <p key={message} class="remark-warn">
          <Message text={message} />
        </p>
      ))}
    </>
  );
}
