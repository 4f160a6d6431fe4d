import { MAX_VIDEO_SIDE } from "../../../catalog/options/media";
import type { Stream } from "../probe";

export type Size = { width: number; height: number };

/** The value of `30000/1001` or `4:3`, unless it is missing or zero. */
export function ratio(text = ""): number | undefined {
  const [top = 0, bottom = 0] = text.split(/[/:]/).map(Number);
  return top > 0 && bottom > 0 ? top / bottom : undefined;
}

/** Whether a player turns or mirrors the stored picture. */
export function isReoriented(stream: Stream): boolean {
  return (stream.side_data_list ?? []).some(({ rotation, displaymatrix }) => rotation || displaymatrix?.includes("-"));
}

/** In square pixels, after the stored rotation and then `rotate`. */
export function shownSize(stream: Stream, rotate: number): Size {
  const width = Math.max(1, Math.round((stream.width ?? 0) * (ratio(stream.sample_aspect_ratio) ?? 1)));
  const height = stream.height ?? 0;
  const stored = stream.side_data_list?.find(({ rotation }) => rotation)?.rotation ?? 0;
  return Math.abs(Math.round(stored) + rotate) % 180 === 90 ? { width: height, height: width } : { width, height };
}

/** Scales to touch the box from inside, with sides that are multiples of `step`. With no box, `longest` only shrinks. */
export function fitSize(shown: Size, box: Partial<Size>, step: 1 | 2, longest = MAX_VIDEO_SIDE): Size {
  const long = Math.max(shown.width, shown.height);
  const asked = Math.min((box.width ?? Infinity) / shown.width, (box.height ?? Infinity) / shown.height);
  const scale = asked === Infinity ? Math.min(1, longest / long) : Math.min(asked, MAX_VIDEO_SIDE / long);
  const side = (length: number): number => Math.max(step, Math.floor(Math.round(length * scale) / step) * step);
  return { width: side(shown.width), height: side(shown.height) };
}
