import { bitRate, encoderArguments, type LossyCodec, shapeAudio, type WantedSound } from "../audio/encoding";
import { filteredSound } from "../audio/source";
import { gapFilters, lateStartFilters } from "../audio/timing";
import type { PlanPart, VideoRequest } from "../plan";
import { type Probe, type Stream, tagOf } from "../probe";
import { isTrimmed } from "./movie";

/** Encoding again for a smaller saving than this is not worth the loss. */
const COPY_MARGIN = 1.15;

/** `kilobits` is what the track is expected to take each second. */
type Sound = PlanPart & { kilobits: number };

/** Few bits sound better when they are spent on fewer channels and a narrower band. Opus narrows its own. */
function withinKilobits({ channels = 2, sample_rate }: Stream, codec: LossyCodec, kilobits: number): WantedSound {
  const isMono = channels === 1 || kilobits < (codec === "opus" ? 32 : 48);
  const highestRate =
    codec === "opus" || kilobits > 48 ? Infinity : kilobits < 24 ? 16000 : kilobits < 48 ? 24000 : 32000;
  return {
    channels: isMono ? "mono" : kilobits < 32 * channels ? "stereo" : undefined,
    sample_rate: Number(sample_rate) > highestRate ? highestRate : undefined,
    bitrate: kilobits,
  };
}

/** Copies or encodes one sound track of a movie, as the output's audio stream number `index`. */
export function planSound(probe: Probe, stream: Stream, request: VideoRequest, index: number): Sound {
  const { source, target, options, soundKilobits } = request;
  const codec = target === "webm" ? "opus" : target === "avi" ? "mp3" : "aac";
  const quality = options.preset === "high" ? "high" : options.preset === "small" ? "low" : "web";
  const usual = bitRate(stream, codec, quality, shapeAudio(stream, codec)) / 1000;
  const own = Number(stream.bit_rate ?? tagOf(stream, "bps")) / 1000;

  const most = Math.min(soundKilobits ?? Infinity, options.preset === "small" ? usual : Infinity);
  const isSmallEnough = most === Infinity || own <= most * COPY_MARGIN;
  const isUnchanged = !isTrimmed(request) && !options.reencode && stream.rightIndex === undefined;
  // AVI has no timestamps, so a late start and gaps must become silence, and only another AVI is sure to have none.
  if (stream.codec_name === codec && isUnchanged && isSmallEnough && (source === "avi") === (target === "avi")) {
    return { args: ["-map", `0:${stream.index}`, `-c:a:${index}`, "copy"], warnings: [], kilobits: own || usual };
  }

  const wanted = most < usual ? withinKilobits(stream, codec, most) : {};
  const shape = shapeAudio(stream, codec, wanted);
  const warnings = [...shape.warnings];
  if (wanted.channels && shape.channels < (stream.channels ?? 0)) {
    warnings.push({ code: "channels_reduced", message: `The sound was mixed to ${wanted.channels} to meet max_mb.` });
  }
  const timing =
    target === "avi" ? [...gapFilters(source), ...lateStartFilters(probe, stream, source, options.trim_start)] : [];
  const args = [
    ...filteredSound(stream, [...timing, ...shape.filters], index),
    ...encoderArguments(stream, codec, wanted.bitrate ?? quality, shape, index),
  ];
  return { args, warnings, kilobits: wanted.bitrate ?? usual };
}
