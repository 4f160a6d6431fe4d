import { findProgram } from "../../system/platform";
import { run } from "../../system/run";
import type { Launcher } from "../../system/sandbox";

// A build from git has no release number, so the age of an ffmpeg is told by its libavcodec, as major * 1000 + minor.

/** ffmpeg 4.4, the first with `-stats_period`. */
const OLDEST_FOR_SOUND = 58_134;

/** ffmpeg 5.1, the first with `-fps_mode`. */
const OLDEST_FOR_MOVIES = 59_037;

const MOVIE_ENCODERS = ["libx264", "libvpx-vp9", "mpeg4", "gif"];

/** The encoders in the output of `ffmpeg -encoders` that this version can be used with. */
export function usableEncoders(banner: string, list: string): string[] {
  const [, major, minor] = /libavcodec +(\d+)\. *(\d+)/.exec(banner) ?? [];
  const version = Number(major) * 1000 + Number(minor);
  if (version < OLDEST_FOR_SOUND) return [];
  const names = [...list.matchAll(/^ [VAS][\w.]{5} (\w\S*)/gm)].map(([, name = ""]) => name);
  return version < OLDEST_FOR_MOVIES ? names.filter((name) => !MOVIE_ENCODERS.includes(name)) : names;
}

/** The encoders of the installed ffmpeg, as `ffmpeg:NAME`. */
export async function installedEncoders(launcher: Launcher): Promise<string[]> {
  if (!findProgram("ffmpeg") || !findProgram("ffprobe")) return [];
  const listed = await run(launcher, { command: ["ffmpeg", "-encoders"] }).catch(() => undefined);
  return usableEncoders(listed?.stderr ?? "", listed?.stdout ?? "").map((name) => `ffmpeg:${name}`);
}
