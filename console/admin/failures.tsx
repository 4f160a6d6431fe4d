import type { VNode } from "preact";
import { api } from "../api";
import { Card, Failure, formatTime, Loading, Table, useLoad } from "../ui";
import { Message } from "../wording";
import { FileCell, type Job } from "./job";

const REFRESH_MS = 15_000;

type FailedJob = Job & { error_code: string; error_message: string | null; failed_at: string };

function FailedJobs({ items }: { items: FailedJob[] }): VNode {
  if (items.length === 0) return <p class="muted">Nothing has failed.</p>;
  return (
    <Table head={["Time", "Account", "File", "Cause"]}>
      {items.map((job) => (
        <tr key={job.id}>
          <td class="admin-time muted" title={job.failed_at}>
            {formatTime(job.failed_at)}
          </td>
          <td class="admin-name">{job.account}</td>
          <FileCell job={job} />
          <td class="admin-name">
            <div>
              <Message text={job.error_message ?? "Its message is not kept."} />
            </div>
            <small class="muted">{job.error_code}</small>
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function Failures(): VNode {
  const { data, error, reload } = useLoad(() => api<{ items: FailedJob[] }>("GET", "admin/failures"), [], REFRESH_MS);
  return (
    <Card title="Recent failures">
      {error ? <Failure error={error} retry={reload} /> : data ? <FailedJobs {...data} /> : <Loading />}
    </Card>
  );
}
