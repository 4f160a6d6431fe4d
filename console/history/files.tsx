import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { EntryFile, EntryFiles, HistoryEntry } from "../../src/core/history";
import { PreviewButton } from "../convert/preview";
import { counted } from "../convert/wording";
import { Download, formatBytes } from "../ui";

export function ResultActions({ file, onRefused }: { file: EntryFile; onRefused(): void }): VNode | null {
  const { file_id, filename, size_bytes } = file;
  if (size_bytes === null) return null;
  return (
    <>
      <PreviewButton output={{ file_id, filename, size_bytes }} />
      <Download path={`files/${file_id}/content`} aria-label={`Download ${filename}`} onRefused={onRefused}>
        Download
      </Download>
    </>
  );
}

type ListProps = { title: string; files: EntryFiles; actions?(file: EntryFile): VNode };

function FileList({ title, files: { first, count }, actions }: ListProps): VNode | null {
  if (count === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <ol>
        {first.map((file, position) => (
          <li key={position}>
            <span>
              <bdi>{file.filename}</bdi>{" "}
              <span class="muted">
                {file.size_bytes === null ? "deleted or expired" : formatBytes(file.size_bytes)}
              </span>
            </span>
            {actions && <span class="file-actions">{actions(file)}</span>}
          </li>
        ))}
      </ol>
      {count > first.length && <p class="muted">And {count - first.length} more.</p>}
    </section>
  );
}

/** A job's inputs and results, which are drawn only once they are asked for. */
export function JobFiles({ entry, onChanged }: { entry: HistoryEntry; onChanged(): void }): VNode {
  const { inputs, outputs } = entry;
  const [open, setOpen] = useState(false);
  const actions = (file: EntryFile): VNode => <ResultActions file={file} onRefused={onChanged} />;
  return (
    <details class="history-files" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {counted(inputs.count, "input")}
        {outputs.count > 0 && `, ${counted(outputs.count, "result")}`}
      </summary>
      {open && <FileList title="Inputs" files={inputs} />}
      {open && <FileList title="Results" files={outputs} actions={outputs.count > 1 ? actions : undefined} />}
    </details>
  );
}
