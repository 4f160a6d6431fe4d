import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { apiUrl, send } from "../api";
import { Dialog } from "./dialog";
import { Failure } from "./states";
import { useAction } from "./use-action";

/** The most ids that the address of one zip may hold. */
const MOST_IN_A_ZIP = 300;

/**
 * A page cannot see how a link's download was answered. So this asks first, and hangs up once it has the status.
 * The browser then fetches the file itself, straight to the disk.
 */
async function save(path: string): Promise<void> {
  const response = await send("GET", path);
  await response.body?.cancel();
  const link = document.createElement("a");
  link.href = apiUrl(path);
  link.download = "";
  link.click();
}

type Shared = {
  kind?: "primary" | "quiet";
  /** Called when the user has read why the download did not start. The page may be out of date then. */
  onRefused?(): void;
};

type Props = Shared & { path: string; "aria-label"?: string; children: ComponentChildren };

/** Saves what `path`, under /api/v1, answers. An error is shown and never saved. */
export function Download({ path, kind, onRefused, children, ...props }: Props): VNode {
  const { busy, error, run } = useAction();
  const [dismissed, setDismissed] = useState<Error>();

  function start(event: Event): void {
    event.preventDefault();
    if (!busy) void run(() => save(path));
  }

  function dismiss(): void {
    setDismissed(error);
    onRefused?.();
  }

  return (
    <>
      <a {...props} class={`button ${kind ?? ""}`} href={apiUrl(path)} aria-busy={busy || undefined} onClick={start}>
        {children}
      </a>
      {error && error !== dismissed && (
        <Dialog title="Nothing was downloaded" onClose={dismiss}>
          <Failure error={error} />
        </Dialog>
      )}
    </>
  );
}

/** A zip of what `ids` name, or several if they are many. `from` is an endpoint that takes `?ids=`. */
export function DownloadAll({ ids, from = "downloads", ...props }: Shared & { ids: string[]; from?: string }): VNode {
  const starts = ids.map((_, index) => index).filter((index) => index % MOST_IN_A_ZIP === 0);
  return (
    <>
      {starts.map((start) => {
        const part = ids.slice(start, start + MOST_IN_A_ZIP);
        return (
          <Download key={start} kind="primary" {...props} path={`${from}?ids=${part.join(",")}`}>
            {starts.length > 1 ? `Download ${start + 1} to ${start + part.length}` : "Download all"}
          </Download>
        );
      })}
    </>
  );
}
