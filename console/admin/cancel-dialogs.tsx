import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api";
import { Button, Dialog } from "../ui";
import { DialogForm } from "./dialog-form";
import { filesOf, type Job } from "./job";

const cancelJobsOf = (accountId: string): Promise<{ cancelled: number }> =>
  api("POST", `admin/accounts/${accountId}/cancel-jobs`);

export function CancelJobDialog({ job, onClose }: { job: Job; onClose(): void }): VNode {
  async function cancel(fields: FormData): Promise<void> {
    await (fields.has("all") ? cancelJobsOf(job.account_id) : api("POST", `admin/jobs/${job.id}/cancel`));
    onClose();
  }
  return (
    <Dialog title="Cancel this job?" onClose={onClose}>
      <DialogForm action="Cancel job" dismiss="Keep it" kind="danger" submit={cancel} onClose={onClose}>
        <p class="admin-name">
          The work on <strong>{filesOf(job)}</strong> stops, and {job.account} sees it as cancelled.
        </p>
        <label class="admin-flag">
          <input type="checkbox" name="all" />
          <span class="admin-name">Also cancel every other job of {job.account}</span>
        </label>
      </DialogForm>
    </Dialog>
  );
}

type AccountProps = { account: { id: string; name: string }; onClose(): void };

export function CancelJobsDialog({ account, onClose }: AccountProps): VNode {
  const [count, setCount] = useState<number>();
  const cancel = async (): Promise<void> => setCount((await cancelJobsOf(account.id)).cancelled);
  if (count === undefined) {
    return (
      <Dialog title={`Cancel all jobs of ${account.name}?`} onClose={onClose}>
        <DialogForm action="Cancel jobs" dismiss="Keep them" kind="danger" submit={cancel} onClose={onClose}>
          <p>All that is running or waiting stops. They can still send new jobs, unless you disable the account.</p>
        </DialogForm>
      </Dialog>
    );
  }
  const outcome = count === 1 ? "1 job was cancelled." : `${count.toLocaleString()} jobs were cancelled.`;
  return (
    <Dialog key="outcome" title={`Jobs of ${account.name}`} onClose={onClose}>
      <p role="status">{count === 0 ? "Nothing was running or waiting." : outcome}</p>
      <div class="row end">
        <Button kind="primary" autofocus onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
