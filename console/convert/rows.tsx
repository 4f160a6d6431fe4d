import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatOfMime, splitExtension } from "../../src/catalog/formats";
import { Button, formatBytes } from "../ui";
import { cancel, tryAgain } from "./orders";
import { DownloadLink, Remarks, STATUSES } from "./outcome";
import { PreviewButton, viewerFor } from "./preview";
import { isUnfinished } from "./progress";
import { contentUrl, type Output } from "./records";
import { removeItem } from "./uploads";
import { formatName, sizeChange } from "./wording";
import type { Item, Workspace } from "./workspace";

const THUMBNAIL_BYTES = 2 ** 21;

function Tile({ format, output }: { format?: string; output?: Output }): VNode {
  const [failed, setFailed] = useState(false);
  const pictured = output && !failed && viewerFor(output) === "image" && output.size_bytes <= THUMBNAIL_BYTES;
  return (
    <span class="file-tile" aria-hidden="true">
      {pictured ? (
        <img src={contentUrl(output.file_id)} alt="" loading="lazy" onError={() => setFailed(true)} />
      ) : (
        (format?.split(".").pop() ?? "file")
      )}
    </span>
  );
}

type RowProps = { name: string; tile: VNode; actions: ComponentChildren; children: ComponentChildren };

function Row({ name, tile, actions, children }: RowProps): VNode {
  return (
    <li class="file-row">
      {tile}
      <div class="file-words">
        <bdi class="file-name">{name}</bdi>
        {children}
      </div>
      <div class="file-actions">{actions}</div>
    </li>
  );
}

function Progress({ label, percent }: { label: string; percent: number }): VNode {
  return (
    <div class="file-progress">
      <progress max={100} value={percent} aria-label={label} />
      <span class="muted">{percent > 0 && percent < 100 ? `${label} ${percent}%` : label}</span>
    </div>
  );
}

function Countdown({ until }: { until: number }): VNode {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(1, Math.ceil((until - Date.now()) / 1000));
  return <p class="remark-warn">Waiting for the server's limit. Continues by itself in {seconds} s.</p>;
}

function UploadState({ item, unsupported }: { item: Item; unsupported?: boolean }): VNode {
  const { stage, file, sentPercent } = item;
  if (stage === "refused") return <p class="remark-bad">{item.problem}</p>;
  if (file && unsupported) {
    return <p class="remark-bad">No conversion is available for this type ({formatName(file.mime_type)}).</p>;
  }
  if (file) return <span class="muted">{formatBytes(file.size_bytes)}</span>;
  if (item.waitUntil) return <Countdown until={item.waitUntil} />;
  if (stage === "picked") return <Progress label="Waiting to upload" percent={0} />;
  return <Progress label={sentPercent < 100 ? "Uploading" : "Checking"} percent={sentPercent} />;
}

type Props = { workspace: Workspace; item: Item };

export function UploadRow({ workspace, item, unsupported }: Props & { unsupported?: boolean }): VNode {
  const { source, file, stage } = item;
  const verb = stage === "picked" || stage === "uploading" ? "Cancel" : "Remove";
  return (
    <Row
      name={source.name}
      tile={<Tile format={file ? formatOfMime(file.mime_type) : splitExtension(source.name).format} />}
      actions={
        <Button kind="quiet" aria-label={`${verb} ${source.name}`} onClick={() => removeItem(workspace, item)}>
          {verb}
        </Button>
      }
    >
      <UploadState item={item} unsupported={unsupported} />
    </Row>
  );
}

function ResultState({ item }: { item: Item }): VNode {
  const { conversion, source, file, waitUntil } = item;
  if (waitUntil) return <Countdown until={waitUntil} />;
  const { label } = STATUSES[conversion?.status ?? "queued"];
  if (isUnfinished(item)) return <Progress label={label} percent={conversion?.progress_pct ?? 0} />;
  const after = conversion?.output?.size_bytes;
  if (after === undefined || !file) return <span class="muted">{label}</span>;
  return (
    <span class="muted">
      {formatName(file.mime_type)}, {formatBytes(source.size)} → {formatBytes(after)} · {sizeChange(source.size, after)}
    </span>
  );
}

function ResultActions({ workspace, item }: Props): VNode {
  const output = item.conversion?.output;
  function backToForm(): void {
    tryAgain(workspace, item);
    document.querySelector("main")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  if (output) {
    return (
      <>
        <PreviewButton output={output} />
        <Button kind="quiet" aria-label={`Adjust ${output.filename}`} onClick={backToForm}>
          Adjust
        </Button>
        <DownloadLink output={output} />
      </>
    );
  }
  if (!isUnfinished(item)) return <Button onClick={backToForm}>Try again</Button>;
  return (
    <Button kind="quiet" aria-label={`Cancel ${item.source.name}`} onClick={() => cancel(workspace, item)}>
      Cancel
    </Button>
  );
}

export function ResultRow({ workspace, item }: Props): VNode {
  const { conversion, problem } = item;
  const output = conversion?.output ?? undefined;
  return (
    <Row
      name={output?.filename ?? item.source.name}
      tile={<Tile format={output ? item.choice?.target : formatOfMime(item.file?.mime_type ?? "")} output={output} />}
      actions={<ResultActions workspace={workspace} item={item} />}
    >
      <ResultState item={item} />
      {conversion && <Remarks conversion={conversion} />}
      {problem && isUnfinished(item) && <p class="remark-bad">{problem}</p>}
    </Row>
  );
}
