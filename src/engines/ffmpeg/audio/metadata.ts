import type { FormatId } from "../../../catalog/formats";
import type { AudioRequest, PlanPart } from "../plan";
import { demuxersOf, isCoverArt, type Probe, type Stream } from "../probe";

/** These describe how the source was encoded, and would be untrue of the result. */
const ENCODING_TAGS = ["major_brand", "minor_version", "compatible_brands", "iTunSMPB"];

const isOgg = (format: FormatId): boolean => demuxersOf(format).includes("ogg");

function tags(stream: Stream, { source, target, preserveMetadata }: AudioRequest): string[] {
  // A plain `-map_metadata -1` would also take the chapters' titles.
  if (!preserveMetadata) return ["-map_metadata:g", "-1", "-map_metadata:s", "-1"];
  // Ogg has its tags on the stream. Its muxer moves the file's tags there by itself.
  if (isOgg(source)) return ["-map_metadata:g", `0:s:${stream.index}`, "-map_metadata:s:a", "-1"];
  // Once any mapping is given, newer versions of ffmpeg copy the file's tags only when told to.
  return isOgg(target) ? ["-map_metadata:g", "0:g", "-map_metadata:s:a", "-1"] : [];
}

function covers(probe: Probe, { target, preserveMetadata }: AudioRequest): PlanPart {
  const pictures = probe.streams.filter(isCoverArt);
  const keepsCovers = preserveMetadata && ["mp3", "flac", "m4a"].includes(target);
  const kept = pictures.filter(
    ({ codec_name = "", width }) => keepsCovers && width && /^(mjpeg|png|bmp)$/.test(codec_name),
  );
  const args = kept.flatMap(({ index }) => ["-map", `0:${index}`]);
  if (kept.length > 0) args.push("-c:v", "copy", "-disposition:v", "attached_pic");
  const message = "The cover art was left out. mp3, flac and m4a keep a JPEG or PNG cover with preserve_metadata.";
  return { args, warnings: kept.length < pictures.length ? [{ code: "cover_dropped", message }] : [] };
}

function chapters(probe: Probe, { target }: AudioRequest): PlanPart {
  if (!probe.chapters?.length || !["wav", "flac", "aac"].includes(target)) return { args: [], warnings: [] };
  const message = "The chapters were left out. mp3, m4a, ogg and opus keep them.";
  return { args: ["-map_chapters", "-1"], warnings: [{ code: "chapters_dropped", message }] };
}

/** What travels beside the sound: tags, cover art and chapters. */
export function planMetadata(probe: Probe, stream: Stream, request: AudioRequest): PlanPart {
  const parts = [covers(probe, request), chapters(probe, request)];
  return {
    args: [
      ...tags(stream, request),
      ...ENCODING_TAGS.flatMap((key) => ["-metadata", `${key}=`]),
      ...parts.flatMap(({ args }) => args),
    ],
    warnings: parts.flatMap(({ warnings }) => warnings),
  };
}
