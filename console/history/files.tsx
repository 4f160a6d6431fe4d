import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { EntryFile, EntryFiles, HistoryEntry } from "../../src/core/history";
import { OutputActions } from "../files/preview";
import { counted } from "../files/wording";
import { formatBytes } from "../ui";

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
  const actions = (file: EntryFile): VNode => <OutputActions output={file} onRefused={onChanged} />;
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
