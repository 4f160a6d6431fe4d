import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../ui";
import "./drop-zone.css";

type Props = { compact: boolean; hint: string; onFiles(files: File[]): void };

export function DropZone({ compact, hint, onFiles }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [over, setOver] = useState(false);

  // The whole window accepts a drop. Otherwise the browser would open a file that is dropped just outside the zone.
  useLayoutEffect(() => {
    function handle(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") onFiles([...event.dataTransfer.files]);
    }
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, handle, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [onFiles]);

  return (
    <div class="drop-zone" data-over={over} data-compact={compact}>
      <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
        <path d="M12 15V4m0 0L8 8m4-4 4 4M4 14v4a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-4" />
      </svg>
      <div class="drop-words">
        <strong>Drop files here</strong>
        <span class="muted">{hint}</span>
      </div>
      <Button kind={compact ? undefined : "primary"} onClick={() => input.current?.click()}>
        Choose files
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          onFiles([...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
    </div>
  );
}
