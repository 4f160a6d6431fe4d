import { rmSync, statSync } from "node:fs";
import { VIDEO_BITRATE } from "../../../catalog/options/movie";
import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import type { EngineWarning } from "../../../core/warnings";
import type { Plan, VideoRequest } from "../plan";
import type { Probe } from "../probe";
import { pastTheEnd, type Transcoded } from "../transcode";
import { LEAST_PICTURE_KILOBITS, loweredPicture, soundShare } from "./budget";
import { canCopy, movieSize } from "./movie";
import { pictureOf } from "./plan";
import { planTracks } from "./tracks";

// No encoder lands exactly on a bit rate, so each result is measured, and made again if it is too large or too small.

/** Shares of `max_mb`. The most is 1,000,000 bytes for each MB, because that is how many sites count. */
const SIZE = { least: 0.81, aim: 0.91, most: 0.953 };

/** Once a result fits, few further runs are spent on a larger one. */
const MOST_RUNS = { toFit: 7, toFill: 4 };

/** What a container spends on its headers, and each second on its index. */
const CONTAINER = { bytes: 2000, kilobits: 4 };

export type Written = Transcoded & { plan: Plan; path: string };

/** Converts as the request says, into a new file. */
export type Write = (request: VideoRequest) => Promise<Written>;

/** `kilobits` is what the picture's encoder was asked for. */
type Attempt = { kilobits: number; bytes: number; written: Written };

export const bytesOf = ({ path }: Written): number => statSync(path).size;

function outOfReach({ options }: VideoRequest, seconds: number, leastBytes: number): ConvertdError {
  const least = Math.ceil((leastBytes / SIZE.aim / MB) * 100) / 100;
  const message =
    `max_mb is ${options.max_mb}, and these ${seconds.toFixed(1)} s of video need at least ${least} MB. ` +
    "Allow more, trim the video, or leave out its sound or size options.";
  return new ConvertdError("invalid_value", message, { field: "max_mb" });
}

/** Whether a conversion without `max_mb` is likely to fit, so that it is worth trying. */
function mayFitAsUsual(
  probe: Probe,
  request: VideoRequest,
  shareOfSource: number,
  seconds: number,
  limit: number,
): boolean {
  if (Number(probe.format.size) * shareOfSource <= limit) return true;
  // It may be only the sound that is too large, or a track that is left out.
  const stream = pictureOf(probe, request);
  const bits = Number(stream.bit_rate) + planTracks(probe, stream, request).soundKilobits * 1000;
  return canCopy(stream, request) && (bits * seconds) / 8 <= limit;
}

/** Scales the last rate by how far its picture missed, but stays between the rates known to be too low and too high. */
function nextKilobits(attempts: Attempt[], last: Attempt, aim: number, otherBytes: number): number {
  const miss = (aim - otherBytes) / Math.max(1, last.bytes - otherBytes);
  // An encoder that has missed twice on the same side answers only weakly, so it is pushed harder.
  const isStubborn = attempts.length > 1 && attempts.every(({ bytes }) => bytes > aim === last.bytes > aim);
  const guess = last.kilobits * Math.min(4, Math.max(0.25, isStubborn ? miss ** 2 : miss));
  const low = Math.max(0, ...attempts.filter(({ bytes }) => bytes < aim).map(({ kilobits }) => kilobits));
  const high = Math.min(...attempts.filter(({ bytes }) => bytes > aim).map(({ kilobits }) => kilobits));
  return guess > low && guess < high ? guess : Math.sqrt(low * high);
}

function loweringWarnings(probe: Probe, request: VideoRequest, kilobits: number): EngineWarning[] {
  const stream = pictureOf(probe, request);
  const lowered = loweredPicture(probe, stream, request, kilobits);
  if (Object.keys(lowered).length === 0) return [];
  const { width, height } = movieSize(stream, { ...request, options: { ...request.options, ...lowered } });
  const rate = lowered.fps ? ` at ${Math.round(lowered.fps)} frames a second` : "";
  return [{ code: "resolution_reduced", message: `To meet max_mb, the picture is ${width}x${height}${rate}.` }];
}

/** Gives the best result within `maxMb`, or throws if there is none. `sourceSeconds` is the length before any trim. */
export async function writeToFit(
  probe: Probe,
  asked: VideoRequest,
  { maxMb, sourceSeconds }: { maxMb: number; sourceSeconds: number },
  write: Write,
): Promise<Written> {
  const { trim_start = 0, trim_end = Infinity } = asked.options;
  const seconds = Math.min(sourceSeconds, trim_end) - trim_start;
  if (seconds <= 0) throw pastTheEnd(trim_start, sourceSeconds);
  const limit = maxMb * MB;
  if (mayFitAsUsual(probe, asked, seconds / sourceSeconds, seconds, limit)) {
    const usual = await write(asked);
    if (bytesOf(usual) <= limit) return usual;
    rmSync(usual.path);
  }

  const bytesPerKilobit = (seconds * 1000) / 8;
  const aim = limit * SIZE.aim;
  const stream = pictureOf(probe, asked);
  const soundKilobits = soundShare(aim / bytesPerKilobit, planTracks(probe, stream, asked).sounds.length);
  const request = { ...asked, soundKilobits };
  const otherKilobits = planTracks(probe, stream, request).soundKilobits + CONTAINER.kilobits;
  const otherBytes = CONTAINER.bytes + otherKilobits * bytesPerKilobit;
  const leastBytes = otherBytes + LEAST_PICTURE_KILOBITS * bytesPerKilobit;
  if (aim < leastBytes) throw outOfReach(asked, seconds, leastBytes);

  const attempts: Attempt[] = [];
  let best: Attempt | undefined;
  let wanted = (aim - otherBytes) / bytesPerKilobit;
  while (attempts.length < (best ? MOST_RUNS.toFill : MOST_RUNS.toFit)) {
    const kilobits = Math.min(VIDEO_BITRATE.max, Math.max(2, wanted));
    if (attempts.some((attempt) => attempt.kilobits === kilobits)) break;
    const options = {
      ...request.options,
      ...loweredPicture(probe, stream, request, kilobits),
      video_bitrate: kilobits,
    };
    const written = await write({ ...request, options });
    const attempt = { kilobits, bytes: bytesOf(written), written };
    attempts.push(attempt);
    const isBest = attempt.bytes <= limit * SIZE.most && attempt.bytes > (best?.bytes ?? 0);
    const beaten = isBest ? best : attempt;
    if (beaten) rmSync(beaten.written.path);
    if (isBest) best = attempt;
    if (best && best.bytes >= limit * SIZE.least) break;
    wanted = nextKilobits(attempts, attempt, aim, otherBytes);
  }
  if (!best) throw outOfReach(asked, seconds, Math.min(...attempts.map(({ bytes }) => bytes)));
  return { ...best.written, warnings: [...best.written.warnings, ...loweringWarnings(probe, request, best.kilobits)] };
}

/** A source that is compressed hard already grows when it is encoded again. The preset `small` then copies it. */
export async function writeSmall(probe: Probe, request: VideoRequest, write: Write): Promise<Written> {
  const small = await write(request);
  if (request.target === "gif" || bytesOf(small) < Number(probe.format.size)) return small;
  const usual: VideoRequest = { ...request, options: { ...request.options, preset: "web" } };
  return canCopy(pictureOf(probe, request), usual) ? write(usual) : small;
}
