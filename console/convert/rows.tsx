import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatOfMime } from "../../src/catalog/formats";
import { Remarks, UploadProgress } from "../files/outcome";
import { viewerFor } from "../files/preview";
import { contentUrl, type Output } from "../files/records";
import { formatName } from "../files/wording";
import { Button, formatBytes } from "../ui";
import { mimeOf } from "./choices";
import { remove } from "./orders";
import { retryUploads } from "./uploads";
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
        <Remarks problem={problem} />
        {upload === "stalled" && (
          <Button aria-label={`Retry ${item.name}`} onClick={() => retryUploads(workspace, [item])}>
            Retry
          </Button>
        )}
      </>
    );
  if (waitUntil) return <Countdown until={waitUntil} />;
  return <UploadProgress percent={upload === "picked" ? undefined : sentPercent} />;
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
