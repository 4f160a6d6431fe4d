import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatOfMime } from "../../src/catalog/formats";
import { Button, formatBytes } from "../ui";
import { Message } from "../wording";
import { mimeOf } from "./choices";
import { remove } from "./orders";
import { viewerFor } from "./preview";
import { contentUrl, type Output } from "./records";
import { retryUploads } from "./uploads";
import { formatName } from "./wording";
import type { Item, Workspace } from "./workspace";

const THUMBNAIL_BYTES = 2 ** 21;

export function Tile({ format, output }: { format?: string; output?: Output }): VNode {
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

export function Row({ name, tile, actions, children }: RowProps): VNode {
  return (
    <div class="file-row">
      {tile}
      <div class="file-words">
        <bdi class="file-name">{name}</bdi>
        {children}
      </div>
      <div class="file-actions">{actions}</div>
    </div>
  );
}

export function Progress({ label, percent }: { label: string; percent: number }): VNode {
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

export function UploadTile({ item }: { item: Item }): VNode {
  return <Tile format={formatOfMime(mimeOf(item))} />;
}

type Props = { workspace: Workspace; item: Item };

export function UploadState({ workspace, item }: Props): VNode {
  const { upload, file, sentPercent, problem, waitUntil } = item;
  if (file) return <span class="muted">{formatBytes(file.size_bytes)}</span>;
  if (problem)
    return (
      <>
        <p class="remark-bad">
          <Message text={problem} />
        </p>
        {upload === "stalled" && (
          <Button aria-label={`Retry ${item.name}`} onClick={() => retryUploads(workspace, [item])}>
            Retry
          </Button>
        )}
      </>
    );
  if (waitUntil) return <Countdown until={waitUntil} />;
  if (upload === "picked") return <Progress label="Waiting to upload" percent={0} />;
  return <Progress label={sentPercent < 100 ? "Uploading" : "Checking"} percent={sentPercent} />;
}

export function RemoveButton({ workspace, item }: Props): VNode {
  const verb = item.upload === "picked" || item.upload === "sending" ? "Cancel" : "Remove";
  return (
    <Button kind="quiet" aria-label={`${verb} ${item.name}`} onClick={() => remove(workspace, [item])}>
      {verb}
    </Button>
  );
}

/** A file with nothing to choose: it was refused, or its type is not known yet or has no conversion. */
export function PlainRow({ workspace, item }: Props): VNode {
  const { file, name } = item;
  return (
    <li>
      <Row name={name} tile={<UploadTile item={item} />} actions={<RemoveButton workspace={workspace} item={item} />}>
        {file ? (
          <p class="remark-bad">No conversion is available for this type ({formatName(file.mime_type)}).</p>
        ) : (
          <UploadState workspace={workspace} item={item} />
        )}
      </Row>
    </li>
  );
}
