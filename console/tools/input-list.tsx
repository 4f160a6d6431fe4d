import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatOfMime } from "../../src/catalog/formats";
import { ApiError } from "../api";
import { Remarks, UploadProgress } from "../files/outcome";
import type { FileRecord } from "../files/records";
import { counted, failureOf } from "../files/wording";
import { Badge, Button, Card, Field, formatBytes } from "../ui";
import { change, type Draft, type Input } from "./draft";
import { changeInput, removeInputs, retryUpload } from "./inputs";
import { useReorder } from "./reorder";
import { Thumbnail } from "./thumbnail";
import { coverOf } from "./thumbnails";

type RowProps = { draft: Draft; input: Input; fault?: string };

function UploadState({ input: { problem, upload, sentPercent } }: { input: Input }): VNode {
  return problem ? <Remarks problem={problem} /> : <UploadProgress percent={upload && sentPercent} />;
}

/** Drawing the first page also tells how many there are, and whether the password is right. */
function Uploaded({ draft, input, file, fault }: RowProps & { file: FileRecord }): VNode {
  const [tried, setTried] = useState(input.password);
  const [outcome, setOutcome] = useState<{ password?: string; problem?: string }>();
  const { name, pages, locked, password } = input;
  const verdict = outcome?.password === password ? outcome : undefined;

  async function loadCover(signal: AbortSignal): Promise<string | undefined> {
    if (locked && !tried) return undefined;
    try {
      const cover = await coverOf({ fileId: file.id, password: tried || undefined }, signal);
      if (!cover) return undefined;
      changeInput(draft, input, { pages: cover.total });
      setOutcome({ password: tried });
      return cover.pictures[0];
    } catch (error) {
      const code = error instanceof ApiError ? error.code : undefined;
      if (code === "password_required") changeInput(draft, input, { locked: true });
      if (code === "wrong_password") setOutcome({ password: tried, problem: failureOf({ error_code: code }) });
      if (code === "not_found") changeInput(draft, input, { file: undefined, problem: "This file has expired." });
      throw error;
    }
  }

  function tryOnEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter") return;
    event.preventDefault();
    setTried(input.password);
  }

  return (
    <>
      <Thumbnail key={tried} load={loadCover} placeholder={formatOfMime(file.mime_type) ?? "file"} />
      <div class="file-words">
        <bdi class="file-name">{name}</bdi>
        <span class="muted">
          {formatBytes(file.size_bytes)}
          {pages !== undefined && ` · ${counted(pages, "page")}`}{" "}
          {locked &&
            (verdict && !verdict.problem ? <Badge tone="good">Unlocked</Badge> : <Badge tone="warn">Locked</Badge>)}
        </span>
        {locked && (
          <Field label={`Password of ${name}`} error={verdict?.problem ?? fault}>
            <input
              type="password"
              autocomplete="off"
              value={password ?? ""}
              onInput={({ currentTarget }) => changeInput(draft, input, { password: currentTarget.value })}
              onBlur={() => setTried(input.password)}
              onKeyDown={tryOnEnter}
            />
          </Field>
        )}
      </div>
    </>
  );
}

export function InputList({ draft, error }: { draft: Draft; error?: ApiError }): VNode {
  const { inputs } = draft;
  const reorder = useReorder(inputs, (moved) => change(draft, { inputs: moved }), "column");
  const isOrdered = inputs.length > 1 && draft.steps.some(({ op }) => op === "merge");
  const clear = (
    <Button kind="quiet" onClick={() => removeInputs(draft, inputs)}>
      Clear
    </Button>
  );
  return (
    <Card title="Files" actions={clear}>
      {isOrdered && <p class="muted hint">They are merged in this order. Drag a file, or use its arrows.</p>}
      <ol class="tool-files" aria-label="Files">
        {inputs.map((input, index) => (
          <li key={input.key} {...(isOrdered && reorder.dragProps(index))}>
            {input.file ? (
              <Uploaded
                draft={draft}
                input={input}
                file={input.file}
                fault={error?.field === `inputs[${index}].password` ? error.message : undefined}
              />
            ) : (
              <>
                <span class="thumbnail" />
                <div class="file-words">
                  <bdi class="file-name">{input.name}</bdi>
                  <UploadState input={input} />
                </div>
              </>
            )}
            <div class="file-actions">
              {input.problem && input.source && <Button onClick={() => retryUpload(draft, input)}>Retry</Button>}
              {isOrdered && reorder.buttons(index, input.name)}
              <Button kind="quiet" aria-label={`Remove ${input.name}`} onClick={() => removeInputs(draft, [input])}>
                Remove
              </Button>
            </div>
          </li>
        ))}
      </ol>
      {reorder.status}
    </Card>
  );
}
