import { invalidOption } from "../../../catalog/options/accept";
import { ConvertdError } from "../../../core/errors";
import type { EngineWarning } from "../../../core/warnings";
import type { AudioOptions, AudioRequest, Plan, PlanPart } from "../plan";
import { mainVideo, type Probe, type Stream } from "../probe";
import { assignSpeakers, type Codec } from "./channels";
import { bitRate, encoderArguments, type Quality, requireHeldBitRate, type Shape, shapeAudio } from "./encoding";
import { encodeLossless } from "./lossless";
import { planMetadata } from "./metadata";
import { filteredSound, pairingWarnings } from "./source";
import { gapFilters, lateStartFilters, paddingFilters, recordingOf, startsLate, taggedRecording } from "./timing";

const TARGETS: Record<AudioOptions["to"], { codec: Codec; muxer: string[] }> = {
  // Windows and many car stereos read no later version of ID3.
  mp3: { codec: "mp3", muxer: ["-id3v2_version", "3", "-f", "mp3"] },
  wav: { codec: "pcm", muxer: ["-rf64", "auto", "-f", "wav"] },
  ogg: { codec: "vorbis", muxer: ["-f", "ogg"] },
  opus: { codec: "opus", muxer: ["-f", "opus"] },
  flac: { codec: "flac", muxer: ["-f", "flac"] },
  aac: { codec: "aac", muxer: ["-f", "adts"] },
  m4a: { codec: "aac", muxer: ["-movflags", "+faststart", "-f", "ipod"] },
};

/** Encoding again for a smaller saving than this is not worth the loss. */
const COPY_MARGIN = 1.15;

/** Holds peaks to -1.5 dBFS, which leaves room for a lossy encoder's overshoot. */
const LIMITER = "alimiter=limit=0.84:level=false:latency=true";

type ChosenTrack = { stream: Stream; codec: Codec; muxer: string[]; shape: Shape; warnings: EngineWarning[] };

/** The other presets belong to video, and to targets that have no bit rate to choose. */
function qualityOf({ preset }: AudioOptions): Quality {
  return preset === "low" || preset === "high" || preset === "very-high" ? preset : "web";
}

function chooseTrack(probe: Probe, { source, target, options }: AudioRequest): ChosenTrack {
  const format = TARGETS[target];
  const tracks = probe.streams.filter(({ codec_type }) => codec_type === "audio");
  if (tracks.length === 0) throw new ConvertdError("nothing_to_convert", `This ${source} file has no sound.`);
  // A broadcast may announce a track that it never sends.
  const sent = tracks.filter(({ channels }) => channels);
  if (options.track && options.track > tracks.length) {
    throw invalidOption({ key: "track", problem: `at most ${tracks.length}, the number of sound tracks in this file` });
  }
  const usual = sent.find(({ disposition }) => disposition?.default) ?? sent[0];
  const stream = options.track ? tracks[options.track - 1] : usual;
  if (!stream?.channels) throw new ConvertdError("corrupt_input", `The sound in this ${source} file cannot be read.`);
  const shape = shapeAudio(stream, format.codec, options);
  if (options.bitrate) requireHeldBitRate(format.codec, options.bitrate, shape);
  const message = `Only audio track ${tracks.indexOf(stream) + 1} of ${tracks.length} was converted. The option track chooses another.`;
  const dropped: EngineWarning[] = tracks.length > 1 && !options.track ? [{ code: "tracks_dropped", message }] : [];
  return { ...format, stream, shape, warnings: [...dropped, ...pairingWarnings(probe)] };
}

function canCopy(probe: Probe, request: AudioRequest, { stream, codec, shape }: ChosenTrack): boolean {
  const { normalize, trim_start, trim_end, channels, sample_rate, bitrate } = request.options;
  if (normalize || trim_start || trim_end !== undefined || stream.codec_name !== codec) return false;
  if (channels && shape.channels !== stream.channels) return false;
  if (stream.rightIndex !== undefined || (sample_rate && sample_rate !== Number(stream.sample_rate))) return false;
  // Encoding these again loses nothing, and gives a header with the true length.
  if (codec === "flac" || codec === "pcm") return false;
  if (startsLate(probe, stream, request.source) || taggedRecording(probe, stream, request.source)) return false;
  if (codec === "aac" && !/^(LC|HE-AAC)/.test(stream.profile ?? "")) return false;
  if (bitrate) return Number(stream.bit_rate) === bitrate * 1000;
  // Opus states no bit rate, but the whole file's is an upper bound.
  const bits = Number(stream.bit_rate) || (Number(probe.format.size) * 8) / Number(probe.format.duration);
  return bits <= bitRate(stream, codec, qualityOf(request.options), shape) * COPY_MARGIN;
}

function encode(probe: Probe, request: AudioRequest, { stream, codec, shape }: ChosenTrack, gain?: number): PlanPart {
  const { source, options } = request;
  const filters = [
    ...paddingFilters(recordingOf(probe, stream, source), options.trim_start),
    ...gapFilters(source),
    ...lateStartFilters(probe, stream, source, options.trim_start),
    ...shape.filters,
    ...(gain === undefined ? [] : [`volume=${gain.toFixed(2)}dB`, LIMITER]),
  ];
  const { args, warnings } =
    codec === "flac" || codec === "pcm"
      ? encodeLossless(stream, codec)
      : { args: encoderArguments(stream, codec, options.bitrate ?? qualityOf(options), shape, 0), warnings: [] };
  return { args: [...filteredSound(stream, filters, 0), ...args], warnings: [...shape.warnings, ...warnings] };
}

/** ffmpeg starts the clock of these sources at the first stream that it reads, so the picture must be read too. */
function clockArguments(probe: Probe, { source }: AudioRequest, stream: Stream): string[] {
  const picture = mainVideo(probe);
  if (!picture || !["ts", "mpeg", "ogv"].includes(source) || !startsLate(probe, stream, source)) return [];
  return ["-map", `0:${picture.index}`, "-c:v", "copy", "-f", "null", "-"];
}

/** `gain` is in dB, and comes from a run of `planMeasuring`. */
export function planAudio(
  probe: Probe,
  request: AudioRequest,
  { gain, mustEncode }: { gain?: number; mustEncode?: true } = {},
): Plan {
  const track = chooseTrack(probe, request);
  const { stream } = track;
  const map = ["-map", `0:${stream.index}`];
  const isCopied = !mustEncode && canCopy(probe, request, track);
  const sound = isCopied ? { args: [...map, "-c:a", "copy"], warnings: [] } : encode(probe, request, track, gain);
  const metadata = planMetadata(probe, stream, request);
  return {
    inputOptions: [],
    outputOptions: [...sound.args, ...metadata.args, ...track.muxer],
    tracks: [stream],
    copyCheck: isCopied ? [...map, "-filter:a", gapFilters(request.source)[0] ?? "anull"] : undefined,
    clockOutput: clockArguments(probe, request, stream),
    skipSeconds: recordingOf(probe, stream, request.source)?.skip,
    timeoutPerSecond: Math.max(1, track.shape.channels / 2),
    warnings: [...track.warnings, ...sound.warnings, ...metadata.warnings],
  };
}

/** Passes the sound, mixed as the result will be, through `filters`, and keeps none of it. */
export function planMeasuring(probe: Probe, request: AudioRequest, filters: string[]): Plan {
  const { stream, shape } = chooseTrack(probe, request);
  // A meter weighs channels by their speakers, and ffmpeg guesses those only up to 7.1.
  const named = shape.channels > 8 ? [assignSpeakers(shape.channels)] : [];
  return {
    inputOptions: [],
    outputOptions: [...filteredSound(stream, [...shape.filters, ...named, ...filters], 0), "-f", "null"],
    timeoutPerSecond: 1,
    warnings: [],
  };
}
