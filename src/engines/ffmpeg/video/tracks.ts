import { pairingWarnings } from "../audio/source";
import type { PlanPart, VideoRequest } from "../plan";
import { isCoverArt, type Probe, type Stream, tagOf } from "../probe";
import { planSound } from "./sound";

export const TEXT_SUBTITLES = ["subrip", "ass", "ssa", "webvtt", "mov_text", "text"];
const MKV_SUBTITLES = ["subrip", "ass", "webvtt", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle"];
const DISPOSITIONS = ["default", "forced", "comment", "original", "dub", "hearing_impaired", "visual_impaired"];

/** Keeps a track's language and flags even when other tags are removed, because a player chooses tracks by them. */
function labels(stream: Stream, output: string): string[] {
  const language = tagOf(stream, "language") ?? "";
  const flags = DISPOSITIONS.filter((flag) => stream.disposition?.[flag]).join("+");
  return [
    ...(/^[\w-]{2,35}$/.test(language) ? [`-metadata:s:${output}`, `language=${language}`] : []),
    ...[`-disposition:${output}`, flags || "0"],
  ];
}

export function subtitleCodec({ codec_name = "" }: Stream, { target }: VideoRequest): string | undefined {
  if (target === "mkv" && MKV_SUBTITLES.includes(codec_name)) return "copy";
  if (!TEXT_SUBTITLES.includes(codec_name) || target === "avi") return undefined;
  return target === "mkv" ? "srt" : target === "webm" ? "webvtt" : "mov_text";
}

function kindOf(stream: Stream): string {
  if (isCoverArt(stream)) return "cover art";
  if (stream.codec_type === "video") return "further video tracks";
  if (stream.codec_type === "audio") return "empty or unknown sound tracks";
  if (stream.codec_type === "attachment") return "attachments";
  if (stream.codec_type !== "subtitle") return stream.codec_tag_string === "tmcd" ? "timecode" : "data tracks";
  return TEXT_SUBTITLES.includes(stream.codec_name ?? "") ? "subtitles" : "picture or broadcast subtitles";
}

type Tracks = PlanPart & { sounds: Stream[]; soundKilobits: number };

/** Everything beside the picture: kept where the target holds it, and named in a warning where it does not. */
export function planTracks(probe: Probe, picture: Stream, request: VideoRequest): Tracks {
  const tracks: Tracks = {
    args: [],
    warnings: request.options.mute ? [] : pairingWarnings(probe),
    sounds: [],
    soundKilobits: 0,
  };
  // The audio, subtitle and attachment streams written so far, under ffmpeg's letters for them.
  const counts = { a: 0, s: 0, t: 0 };
  const dropped = new Set<string>(request.target === "avi" && probe.chapters?.length ? ["chapters"] : []);
  for (const stream of probe.streams) {
    const { codec_type: type, codec_name: name } = stream;
    // An mp4's chapters show as a data track too.
    const isChapters = type === "data" && stream.codec_tag_string === "text";
    if (stream.index === picture.index || isChapters || (type === "audio" && request.options.mute)) continue;
    // A player would show these a second time, over those in the picture.
    if (stream.index === request.burning?.stream?.index) continue;
    const map = ["-map", `0:${stream.index}`];
    const subtitle = type === "subtitle" && subtitleCodec(stream, request);
    if (type === "audio" && name && stream.channels && Number(stream.sample_rate)) {
      const sound = planSound(probe, stream, request, counts.a);
      tracks.sounds.push(stream);
      tracks.soundKilobits += sound.kilobits;
      tracks.args.push(...sound.args, ...labels(stream, `a:${counts.a++}`));
      tracks.warnings.push(...sound.warnings);
    } else if (subtitle) {
      tracks.args.push(...map, `-c:s:${counts.s}`, subtitle, ...labels(stream, `s:${counts.s++}`));
      if (name === "ass" && subtitle !== "copy" && !tracks.warnings.some(({ code }) => code === "styles_dropped")) {
        const message = "Subtitles keep their text, but not all their fonts and positions. mkv keeps those.";
        tracks.warnings.push({ code: "styles_dropped", message });
      }
    } else if (type === "attachment" && request.target === "mkv") {
      const tag = `-metadata:s:t:${counts.t++}`;
      tracks.args.push(...map, tag, `filename=${tagOf(stream, "filename")?.slice(0, 255) ?? "attachment"}`);
      tracks.args.push(tag, `mimetype=${tagOf(stream, "mimetype")?.slice(0, 255) ?? "application/octet-stream"}`);
    } else dropped.add(kindOf(stream));
  }
  if (counts.t > 0) tracks.args.push("-c:t", "copy");
  if (dropped.size > 0) {
    const message = `Left out of the ${request.target}: ${[...dropped].join(", ")}.`;
    tracks.warnings.push({ code: "tracks_dropped", message });
  }
  return tracks;
}
