import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiError, api } from "../api";
import type { Conversion } from "../convert/records";
import { forgetFiles } from "../convert/workspace";
import { Button, Dialog, Failure, useAction } from "../ui";

async function deleteFile(id: string): Promise<void> {
  try {
    await api("DELETE", `files/${id}`);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  }
}

export function DeleteButton({ conversion, onDeleted }: { conversion: Conversion; onDeleted(): void }): VNode {
  const { input_file_id, input_name, output } = conversion;
  const [open, setOpen] = useState(false);
  const { busy, error, run } = useAction();

  async function confirm(): Promise<void> {
    const ids = output ? [input_file_id, output.file_id] : [input_file_id];
    for (const id of ids) await deleteFile(id);
    forgetFiles(ids);
    setOpen(false);
    onDeleted();
  }

  return (
    <>
      <Button kind="quiet" aria-label={`Delete ${input_name}`} onClick={() => setOpen(true)}>
        Delete
      </Button>
      {open && (
        <Dialog title={output ? "Delete these files?" : "Delete this file?"} onClose={() => setOpen(false)}>
          <div class="stack">
            <ul class="history-doomed">
              <li>
                <bdi>{input_name}</bdi> <span class="muted">(the original)</span>
              </li>
              {output && (
                <li>
                  <bdi>{output.filename}</bdi> <span class="muted">(the result)</span>
                </li>
              )}
            </ul>
            <p class="muted">
              This cannot be undone, and cancels any unfinished conversion of the original. The entry stays in the
              history.
            </p>
            {error && <Failure error={error} />}
            <div class="row end">
              <Button onClick={() => setOpen(false)}>Keep</Button>
              <Button kind="danger" busy={busy} onClick={() => run(confirm)}>
                Delete
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
