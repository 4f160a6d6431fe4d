import type { EngineWarning } from "../../../core/warnings";

// A call's recording or a broadcast can change its size midway. ffprobe reports only the first size, and ffmpeg says
// nothing, but it sets up its filters again at each change.

/**
 * Logs the picture's width over its height whenever the filters are set up. 24 is the level of a warning.
 * The minus sign tells it from the gaps in the sound, which are logged as bare numbers too.
 */
export const LOG_SHAPE = "setsar='1+0*print(-dar,24)'";

const LOGGED_SHAPE = /(?<=\[warning\] -)\d+\.\d{6}$/gm;

/** The sizes of an adaptive stream differ in shape by a little rounding. */
const LEAST_STRETCH = 1.05;

const shapesIn = (log: string): number[] => (log.match(LOGGED_SHAPE) ?? []).map(Number);

export const wasSetUpAgain = (log: string): boolean => shapesIn(log).length > 1;

export function shapeWarnings(log: string): EngineWarning[] {
  const [first = 1, ...later] = shapesIn(log);
  if (!later.some((shape) => Math.max(shape / first, first / shape) > LEAST_STRETCH)) return [];
  const message = "The video's picture changes shape midway. All of it was stretched to one size.";
  return [{ code: "layout_approximate", message }];
}
