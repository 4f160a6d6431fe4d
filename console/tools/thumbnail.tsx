import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** The page's policy allows no data: address, so the picture is drawn on a canvas. */
async function paint(canvas: HTMLCanvasElement, base64: string): Promise<void> {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes]));
  canvas.width = picture.width;
  canvas.height = picture.height;
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  picture.close();
}

type Props = {
  /** Degrees clockwise. */
  turn?: number;
  /** Is called once the thumbnail is near the visible part of the page. The signal aborts when it has left that. */
  load(signal: AbortSignal): Promise<string | undefined>;
  /** What stands in its place until then. */
  placeholder?: string;
};

export function Thumbnail({ turn = 0, load, placeholder }: Props): VNode {
  const frame = useRef<HTMLSpanElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [state, setState] = useState<"waiting" | "drawn" | "failed">("waiting");

  useEffect(() => {
    let wanted = new AbortController();
    async function draw(signal: AbortSignal): Promise<void> {
      const picture = await load(signal);
      if (!picture || signal.aborted || !canvas.current) return;
      await paint(canvas.current, picture);
      observer.disconnect();
      setState("drawn");
    }
    const observer = new IntersectionObserver(
      (entries) => {
        wanted.abort();
        wanted = new AbortController();
        if (entries.at(-1)?.isIntersecting) draw(wanted.signal).catch(() => setState("failed"));
      },
      { root: frame.current?.closest(".page-grid"), rootMargin: "150px" },
    );
    if (frame.current) observer.observe(frame.current);
    return () => {
      wanted.abort();
      observer.disconnect();
    };
  }, []);

  return (
    <span ref={frame} class="thumbnail" data-state={state} aria-hidden="true">
      <canvas ref={canvas} width={0} height={0} data-turn={turn} />
      {state !== "drawn" && <span>{placeholder ?? (state === "failed" && "No preview")}</span>}
    </span>
  );
}
