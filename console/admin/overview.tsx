import type { VNode } from "preact";
import { api } from "../api";
import { Badge, Card, Failure, formatTime, Loading, Notice, Table, useLoad } from "../ui";
import { Outcomes } from "./outcomes";

const FAMILIES = ["image", "audio", "video", "document", "archive"];
const REFRESH_MS = 2000;

type Job = {
  id: string;
  account: string;
  status: string;
  worker_type: string;
  target_format: string;
  progress_pct: number;
  attempt_count: number;
  queued_at: string;
};
type Load = { family: string; queued: number; running: number };
type Queue = { families: Load[]; items: Job[]; sandbox_warning: string | null };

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

function Jobs({ families, items }: Queue): VNode {
  if (items.length === 0) return <p class="muted">Nothing is running or waiting.</p>;
  const total = families.reduce((sum, { queued, running }) => sum + queued + running, 0);
  return (
    <>
      <div class="admin-jobs">
        <Table head={["Account", "Conversion", "Status", "Queued"]}>
          {items.map((job) => (
            <tr key={job.id}>
              <td>{job.account}</td>
              <td title={job.id}>
                <span class="admin-capital">{job.worker_type}</span> to {job.target_format.toUpperCase()}
              </td>
              <td>
                {job.status === "queued" ? (
                  <Badge tone="neutral">Waiting</Badge>
                ) : (
                  <Badge tone="busy">{job.status === "scanning" ? "Scanning" : `Running, ${job.progress_pct}%`}</Badge>
                )}
                {job.attempt_count > 1 && <span class="muted"> attempt {job.attempt_count}</span>}
              </td>
              <td class="admin-time">{formatTime(job.queued_at)}</td>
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
  return (
    <>
      {data?.sandbox_warning && (
        <Notice tone="warn">
          <strong>Engines run without a sandbox.</strong> A hostile file could reach every stored file and the network.{" "}
          <a href="#/admin/doctor">The doctor</a> says how to fix it.
          <p class="muted">The cause: {data.sandbox_warning}</p>
        </Notice>
      )}
      <Card title="Queue" actions={data && !error && <Badge tone="good">Live</Badge>}>
        <div class="stack">
          {error && <Failure error={error} retry={reload} />}
          {!data && !error && <Loading />}
          {data && <FamilyLoads {...data} />}
          {data && <Jobs {...data} />}
        </div>
      </Card>
      <Outcomes />
    </>
  );
}
