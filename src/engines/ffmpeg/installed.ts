import { findProgram } from "../../system/platform";
import { run } from "../../system/run";
import type { Launcher } from "../../system/sandbox";

/** The encoders that this ffmpeg was built with, as `ffmpeg:NAME`. */
export async function installedEncoders(launcher: Launcher): Promise<string[]> {
  if (!findProgram("ffmpeg") || !findProgram("ffprobe")) return [];
  const listed = await run(launcher, { command: ["ffmpeg", "-hide_banner", "-encoders"] }).catch(() => undefined);
  return [...(listed?.stdout ?? "").matchAll(/^ [VAS][\w.]{5} (\w\S*)/gm)].map(([, name]) => `ffmpeg:${name}`);
}
