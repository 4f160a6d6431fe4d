import { encoder, filter } from "../../catalog/operations/ffmpeg";
import { codecPrefix, MOVIE_CODECS, PICTURE_ENCODERS } from "../../catalog/options/movie";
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

/** Each line of the list has a few flags, the name, and what goes in and out, such as "V->V". */
function listedFilters(list: string): string[] {
  return [...list.matchAll(/^ [A-Z.]{2,3} +(\w+) +\S+->\S+/gm)].map(([, name = ""]) => name);
}

/** The ids of the installed ffmpeg's encoders and filters, and of the codecs that it can write into each target. */
export async function installedParts(launcher: Launcher): Promise<string[]> {
  if (!findProgram("ffmpeg") || !findProgram("ffprobe")) return [];
  const list = (what: string): Promise<{ stdout: string; stderr: string }> =>
    run(launcher, { command: ["ffmpeg", what] }).catch(() => ({ stdout: "", stderr: "" }));
  const [encoderList, filterList] = await Promise.all([list("-encoders"), list("-filters")]);
  const encoders = usableEncoders(encoderList.stderr, encoderList.stdout).map(encoder);
  const filters = encoders.length > 0 ? listedFilters(filterList.stdout).map(filter) : [];
  const ids = [...encoders, ...filters].map(({ id }) => id);
  const codecs = Object.entries(MOVIE_CODECS).flatMap(([target, held]) =>
    held
      .filter((codec) => ids.includes(encoder(PICTURE_ENCODERS[codec]).id))
      .map((codec) => codecPrefix(target) + codec),
  );
  return [...ids, ...codecs];
}
