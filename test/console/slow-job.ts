import { basename } from "node:path";
import { fileAt, order } from "../support/client";
import { inputPath } from "../support/folders";
import { until } from "../support/tools";

export const CLIP = fileAt(inputPath("clip.mov"));

/** Takes far longer than a test waits, for an upload of CLIP. */
export const slowOrder = (file, more = {}) =>
  order(file, "webm", { preset: { id: "high" }, options: { width: 3840, fps: 60 }, ...more });

/** Freezes the service's encoder, so that it neither ends nor reports progress until it is killed. Returns its id. */
export async function stuckEngine(service) {
  // The shell that leads its process group has the same words in its command line.
  const encoder = () => service.engines(/vp9/).find(({ args }) => basename(args[0]) === "ffmpeg");
  const { pid } = await until(encoder, "ffmpeg");
  process.kill(pid, "SIGSTOP");
  return pid;
}
