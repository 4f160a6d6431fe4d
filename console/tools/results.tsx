import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasEnded } from "../../src/core/records";
import { api } from "../api";
import { ProtectedBadge, Remarks, StatusBadge } from "../files/outcome";
import { OutputActions } from "../files/preview";
import { counted, namesOf, sizeChange } from "../files/wording";
import { Button, Card, Download, Failure, formatBytes, formatTime, useAction, useLoad } from "../ui";
import type { Input } from "./draft";
import type { Job } from "./records";
import { chainTitle } from "./tools";

const MOST_SHOWN = 3;
const EVERY_MS = 500;

type Output = Job["outputs"][number];

function isUnfinished({ status }: Job): boolean {
  return !hasEnded(status);
}

/** There may be thousands, so they are in the page only while they are open. */
function Parts({ outputs }: { outputs: Output[] }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Show each file</summary>
      <ul class="tool-files">
        {open &&
          outputs.map((output) => (
            <li key={output.file_id}>
              <bdi class="file-words">{output.filename}</bdi>
              <div class="file-actions">
                <OutputActions output={output} />
              </div>
            </li>
          ))}
      </ul>
    </details>
  );
}

function titleOf({ inputs, outputs }: Job): string {
  const only = outputs.length === 1 ? outputs[0] : undefined;
  return only?.filename ?? namesOf(inputs[0]?.name ?? "", inputs.length);
}

/** A job does not tell its inputs' sizes, so a saving is shown only while the page still has them. */
function sizeOf({ inputs, outputs, steps }: Job, known: Input[]): string {
  const after = outputs.reduce((sum, { size_bytes }) => sum + (size_bytes ?? 0), 0);
  const size = (outputs.length > 1 ? `${counted(outputs.length, "file")}, ` : "") + formatBytes(after);
  const sizeBefore = (id: string): number => known.find(({ file }) => file?.id === id)?.file?.size_bytes ?? Number.NaN;
  const before = inputs.reduce((sum, { file_id }) => sum + sizeBefore(file_id), 0);
  return before > 0 && steps.some(({ op }) => op === "compress") ? `${size}, ${sizeChange(before, after)}` : size;
}

function JobRow({ job, inputs, onChanged }: { job: Job; inputs: Input[]; onChanged(): void }): VNode {
  const { status, outputs, progress } = job;
  const cancelling = useAction();
  const [first] = outputs;
  const isWhole = first !== undefined && outputs.every(({ size_bytes }) => size_bytes !== null);
  const cancel = (): Promise<void> => cancelling.run(() => api("POST", `jobs/${job.id}/cancel`).finally(onChanged));
  return (
    <li>
      <div class="file-words">
        <div class="row">
          <bdi class="file-name">{titleOf(job)}</bdi>
          <span role="status">
            <StatusBadge status={status} percent={0} />
          </span>
          {isWhole && job.steps.some(({ op }) => op === "encrypt") && <ProtectedBadge />}
        </div>
        <span class="muted">
          {chainTitle(job.steps)} · {formatTime(job.queued_at)}
          {first && ` · ${isWhole ? sizeOf(job, inputs) : "Deleted or expired"}`}
        </span>
        {isUnfinished(job) && (
          <div class="file-progress">
            <progress max={100} value={progress} aria-label="Progress" />
          </div>
        )}
        <Remarks problem={status === "failed" && (job.error_message ?? "The job failed.")} warnings={job.warnings} />
        {cancelling.error && isUnfinished(job) && <Failure error={cancelling.error} />}
      </div>
      <div class="file-actions">
        {isUnfinished(job) && (
          <Button kind="quiet" busy={cancelling.busy} onClick={cancel}>
            Cancel
          </Button>
        )}
        {isWhole && outputs.length === 1 && <OutputActions output={first} onRefused={onChanged} />}
        {isWhole && outputs.length > 1 && (
          <Download path={`jobs/${job.id}/output`} onRefused={onChanged}>
            Download all
          </Download>
        )}
      </div>
      {outputs.length > 1 && <Parts outputs={outputs} />}
    </li>
  );
}

/** The newest jobs of one page, as the server has them. They are looked for again whenever `presses` changes. */
export function Results({ tag, presses, inputs }: { tag: string; presses: number; inputs: Input[] }): VNode | null {
  const [isFollowing, setFollowing] = useState(false);
  const path = `jobs?${new URLSearchParams({ tag, limit: `${MOST_SHOWN}` })}`;
  const load = (): Promise<{ items: Job[] }> => api("GET", path);
  const { data, error, reload } = useLoad(load, [path, presses], isFollowing ? EVERY_MS : undefined);
  const jobs = data?.items ?? [];
  useEffect(() => setFollowing(jobs.some(isUnfinished)), [data]);
  useEffect(() => {
    if (presses > 0) document.getElementById("results")?.scrollIntoView({ block: "nearest" });
  }, [jobs[0]?.id]);

  if (jobs.length === 0 && !error) return null;
  return (
    <Card title="Results" actions={<a href="#/history">History</a>}>
      {error && <Failure error={error} retry={reload} />}
      <ul id="results" class="tool-files" aria-label="Results">
        {jobs.map((job) => (
          <JobRow key={job.id} job={job} inputs={inputs} onChanged={reload} />
        ))}
      </ul>
    </Card>
  );
}
