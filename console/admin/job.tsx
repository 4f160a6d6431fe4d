import type { VNode } from "preact";
import { formatBytes } from "../ui";

/** A job as the queue and the list of failures show it. */
export type Job = {
  id: string;
  account: string;
  account_id: string;
  worker_type: string;
  target_format: string;
  file_name: string | null;
  file_count: number;
  size_bytes: number | null;
};

export function filesOf({ file_name, file_count }: Job): string {
  if (file_name === null) return "A request to Gotenberg's port";
  return file_count > 1 ? `${file_name} and ${file_count - 1} more` : file_name;
}

export function FileCell({ job }: { job: Job }): VNode {
  return (
    <td class="admin-name" title={job.id}>
      <div>{filesOf(job)}</div>
      <small class="muted">
        <span class="admin-capital">{job.worker_type}</span>
        {job.target_format && ` to ${job.target_format.toUpperCase()}`}
        {job.size_bytes !== null && ` · ${formatBytes(job.size_bytes)}`}
      </small>
    </td>
  );
}
