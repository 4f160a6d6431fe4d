import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Progress, ProtectedBadge, Remarks, STATUSES } from "../files/outcome";
import { OutputActions } from "../files/preview";
import { failureOf, formatName, isLockedOut, sizeChange } from "../files/wording";
import { Button, Field, formatBytes } from "../ui";
import { awaitsLockCheck } from "./locks";
import { cancel, reopen, unlock } from "./orders";
import { Row, Tile, UploadState, UploadTile } from "./rows";
import { isUnfinished, reloadBatch } from "./sync";
import type { Item, Workspace } from "./workspace";

type Props = { workspace: Workspace; item: Item };

function ResultState({ workspace, item }: Props): VNode {
  const { conversion, file, stage } = item;
  if (!file) return <UploadState workspace={workspace} item={item} />;
  if (stage === "ordered")
    return <Progress label={awaitsLockCheck(workspace, item) ? "Checking" : "Sending"} percent={0} />;
  if (stage === "waiting") {
    return (
      <p class="remark-warn">Waiting for the server's limit. It goes on by itself, even if you close this page.</p>
    );
  }
  const { label } = STATUSES[conversion?.status ?? "queued"];
  if (isUnfinished(item)) return <Progress label={label} percent={conversion?.progress_pct ?? 0} />;
  const before = file.size_bytes;
  const after = conversion?.output?.size_bytes;
  if (after === undefined) return <span class="muted">{label}</span>;
  return (
    <span class="muted">
      {formatName(file.mime_type)}, {formatBytes(before)} → {formatBytes(after)} · {sizeChange(before, after)}
    </span>
  );
}

function ResultActions({ workspace, item }: Props): VNode {
  const output = item.conversion?.output;
  function backToForm(): void {
    item.showsOptions = true;
    reopen(workspace, item);
    document.querySelector("main")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  if (output) {
    return (
      <>
        <Button kind="quiet" aria-label={`Adjust ${output.filename}`} onClick={backToForm}>
          Adjust
        </Button>
        <OutputActions output={output} onRefused={() => reloadBatch(workspace)} />
      </>
    );
  }
  if (!isUnfinished(item)) return <Button onClick={backToForm}>Try again</Button>;
  return (
    <Button kind="quiet" aria-label={`Cancel ${item.name}`} onClick={() => cancel(workspace, item)}>
      Cancel
    </Button>
  );
}

function Unlock({ workspace, item }: Props): VNode {
  const [password, setPassword] = useState("");
  function submit(event: Event): void {
    event.preventDefault();
    unlock(workspace, item, password);
    document.querySelector("main")?.focus({ preventScroll: true });
  }
  return (
    <form class="unlock" aria-label={`Unlock ${item.name}`} onSubmit={submit}>
      <Field label="Password that opens the file">
        <input
          type="password"
          autocomplete="new-password"
          required
          value={password}
          onInput={(event) => setPassword(event.currentTarget.value)}
        />
      </Field>
      <Button type="submit">Unlock</Button>
    </form>
  );
}

/** A file that has been ordered. */
export function ResultRow({ workspace, item }: Props): VNode {
  const { conversion, problem } = item;
  const output = conversion?.output;
  return (
    <li>
      <Row
        name={output?.filename ?? item.name}
        tile={output ? <Tile format={conversion.target_format} output={output} /> : <UploadTile item={item} />}
        actions={<ResultActions workspace={workspace} item={item} />}
      >
        <ResultState workspace={workspace} item={item} />
        {output && "password" in item.secrets && <ProtectedBadge />}
        <Remarks problem={conversion?.status === "failed" && failureOf(conversion)} warnings={conversion?.warnings} />
        {conversion && isLockedOut(conversion) && <Unlock workspace={workspace} item={item} />}
        {conversion && isUnfinished(item) && <Remarks problem={problem} />}
      </Row>
    </li>
  );
}
