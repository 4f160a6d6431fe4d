import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api";
import { Badge, Button, Card, Failure, formatTime, Loading, Table, useLoad } from "../ui";
import { CancelJobDialog } from "./cancel-dialogs";
import { Failures } from "./failures";
import { FileCell, filesOf, type Job } from "./job";
import { Outcomes } from "./outcomes";
import { type Weaknesses, WeaknessWarnings } from "./weaknesses";

const FAMILIES = ["image", "audio", "video", "document", "archive"];
const REFRESH_MS = 2000;

type QueuedJob = Job & {
  status: string;
  progress_pct: number;
  attempt_count: number;
  queued_at: string;
  running_seconds: number | null;
};
type Load = { family: string; queued: number; running: number };
type Queue = Weaknesses & { families: Load[]; items: QueuedJob[] };

function formatDuration(seconds: number): string {
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function FamilyLoads({ families }: Queue): VNode {
  return (
    <dl class="admin-figures">
      {FAMILIES.map((family) => {
        const { running = 0, queued = 0 } = families.find((load) => load.family === family) ?? {};
        return (
          <div key={family}>
            <dt class="admin-capital">{family}</dt>
            <dd class={running ? undefined : "muted"}>
              <strong>{running}</strong> running
            </dd>
            <dd class="muted">{queued.toLocaleString()} waiting</dd>
          </div>
        );
      })}
    </dl>
  );
}

function Jobs({ families, items, onCancel }: Queue & { onCancel(job: Job): void }): VNode {
  if (items.length === 0) return <p class="muted">Nothing is running or waiting.</p>;
  const total = families.reduce((sum, { queued, running }) => sum + queued + running, 0);
  return (
    <>
      <div class="admin-jobs">
        <Table head={["Account", "File", "Status", "Running for", "Queued", ""]}>
          {items.map((job) => (
            <tr key={job.id}>
              <td class="admin-name">{job.account}</td>
              <FileCell job={job} />
              <td>
                {job.status === "queued" ? (
                  <Badge tone="neutral">Waiting</Badge>
                ) : (
                  <Badge tone="busy">{job.status === "scanning" ? "Scanning" : `Running, ${job.progress_pct}%`}</Badge>
                )}
                {job.attempt_count > 1 && <span class="muted"> attempt {job.attempt_count}</span>}
              </td>
              <td class="admin-time">{job.running_seconds !== null && formatDuration(job.running_seconds)}</td>
              <td class="admin-time muted">{formatTime(job.queued_at)}</td>
              <td>
                <Button
                  kind="quiet"
                  aria-label={`Cancel ${filesOf(job)} of ${job.account}`}
                  onClick={() => onCancel(job)}
                >
                  Cancel
                </Button>
              </td>
            </tr>
          ))}
        </Table>
      </div>
      {total > items.length && (
        <p class="muted">
          These are the first {items.length} of {total.toLocaleString()}.
        </p>
      )}
    </>
  );
}

export function Overview(): VNode {
  const { data, error, reload } = useLoad(() => api<Queue>("GET", "admin/queue"), [], REFRESH_MS);
  const [cancelling, setCancelling] = useState<Job>();
  function onClose(): void {
    setCancelling(undefined);
    reload();
  }
  return (
    <>
      {data && <WeaknessWarnings {...data} />}
      <Card title="Queue" actions={data && !error && <Badge tone="good">Live</Badge>}>
        <div class="stack">
          {error && <Failure error={error} retry={reload} />}
          {!data && !error && <Loading />}
          {data && <FamilyLoads {...data} />}
          {data && <Jobs {...data} onCancel={setCancelling} />}
        </div>
      </Card>
      <Outcomes />
      <Failures />
      {cancelling && <CancelJobDialog job={cancelling} onClose={onClose} />}
    </>
  );
}
