import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Dialog, Download, Failure, formatBytes, Loading, Notice, useLoad } from "../ui";
import { contentUrl, type Output } from "./records";
import "./preview.css";

const VIEWERS = {
  image: ["png", "jpg", "webp", "gif", "avif", "ico"],
  audio: ["mp3", "wav", "ogg", "opus", "flac", "aac", "m4a"],
  video: ["mp4", "webm", "mov", "mkv"],
  pdf: ["pdf"],
  text: ["txt", "csv", "html"],
};

const TEXT_BYTES = 64 * 1024;

export function viewerFor({ filename }: Output): string | undefined {
  const extension = filename.slice(filename.lastIndexOf(".") + 1);
  return Object.entries(VIEWERS).find(([, extensions]) => extensions.includes(extension))?.[0];
}

/** Stops reading by itself, since a proxy may answer a Range request with the whole file. */
async function startOfText(url: string): Promise<string> {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error("The file could not be read. It may have expired.");
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let text = "";
  for (let left = TEXT_BYTES; left > 0; ) {
    const { value } = await reader.read();
    if (!value) return text;
    text += decoder.decode(value.subarray(0, left), { stream: true });
    left -= value.length;
  }
  await reader.cancel();
  return text;
}

function TextViewer({ output }: { output: Output }): VNode {
  const { data, error, reload } = useLoad(() => startOfText(contentUrl(output.file_id)), [output.file_id]);
  if (error) return <Failure error={error} retry={reload} />;
  if (typeof data !== "string") return <Loading />;
  return (
    <>
      <pre>{data}</pre>
      {output.size_bytes > TEXT_BYTES && <p class="muted">This is the first {formatBytes(TEXT_BYTES)}.</p>}
    </>
  );
}

type ActionProps = { output: Output; onRefused?(): void };

function DownloadLink({ output: { file_id, filename }, onRefused }: ActionProps): VNode {
  return (
    <Download path={`files/${file_id}/content`} aria-label={`Download ${filename}`} onRefused={onRefused}>
      Download
    </Download>
  );
}

function Viewer({ output }: { output: Output }): VNode {
  const [failed, setFailed] = useState(false);
  const source = { src: contentUrl(output.file_id), onError: () => setFailed(true) };
  if (failed) return <Notice tone="warn">This browser cannot show the file. Download it instead.</Notice>;
  const viewer = viewerFor(output);
  if (viewer === "image") return <img {...source} alt={output.filename} />;
  if (viewer === "audio") return <audio {...source} controls />;
  if (viewer === "video") return <video {...source} controls />;
  if (viewer === "pdf") return <iframe src={`${source.src}?inline=1#navpanes=0`} title={output.filename} />;
  return <TextViewer output={output} />;
}

function PreviewButton({ output }: { output: Output }): VNode | null {
  const [open, setOpen] = useState(false);
  if (!viewerFor(output)) return null;
  return (
    <>
      <Button kind="quiet" aria-label={`Preview ${output.filename}`} onClick={() => setOpen(true)}>
        Preview
      </Button>
      {open && (
        <Dialog title={output.filename} onClose={() => setOpen(false)}>
          <div class="preview">
            <Viewer output={output} />
          </div>
          <div class="row spread">
            <span class="muted">{formatBytes(output.size_bytes)}</span>
            <DownloadLink output={output} />
          </div>
        </Dialog>
      )}
    </>
  );
}

type Result = Omit<Output, "size_bytes"> & { size_bytes: number | null };

/** Preview and Download. A result with no size has been deleted or has expired, and gets neither. */
export function OutputActions({ output, onRefused }: { output: Result; onRefused?(): void }): VNode | null {
  if (output.size_bytes === null) return null;
  const stored = { ...output, size_bytes: output.size_bytes };
  return (
    <>
      <PreviewButton output={stored} />
      <DownloadLink output={stored} onRefused={onRefused} />
    </>
  );
}
