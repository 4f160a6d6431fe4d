import type { FileType } from "./media-types";
import type { Probe } from "./probe";
import { findFormat } from "./signatures";

const MAX_BOXES = 256;
const MAX_FTYP_BYTES = 256;
const TRACK_HEAD_BYTES = 16 * 1024;

/** `start` and `end` are those of the box's content. */
type Box = { type: string; start: number; end: number };

async function* boxes(probe: Probe, from: number, to: number): AsyncIterable<Box> {
  let at = from;
  for (let count = 0; at < to && count < MAX_BOXES; count++) {
    const header = await probe.read(at, 16);
    if (header.length < 8) return;
    // A size of 1 says that a 64-bit size follows, and one of 0 that the box runs to the end.
    const wide = header.readUInt32BE() === 1 && header.length === 16;
    const size = wide ? Number(header.readBigUInt64BE(8)) : header.readUInt32BE() || to - at;
    if (size < 8) return;
    yield { type: header.toString("latin1", 4, 8), start: at + (wide ? 16 : 8), end: at + size };
    at += size;
  }
}

/** Undefined when the list of tracks is missing or cut off. */
async function hasVideo(probe: Probe): Promise<boolean | undefined> {
  for await (const movie of boxes(probe, 0, probe.size)) {
    if (movie.type !== "moov") continue;
    let hasSound = false;
    let reached = movie.start;
    for await (const { type, start, end } of boxes(probe, movie.start, movie.end)) {
      reached = end;
      if (type !== "trak") continue;
      const track = (await probe.read(start, Math.min(end - start, TRACK_HEAD_BYTES))).toString("latin1");
      const handler = /hdlr.{8}(vide|soun)/s.exec(track)?.[1];
      // An audiobook keeps its chapter pictures in a video track.
      const isChapterPictures = /stsd.{12}(jpeg|png )/s.test(track) && probe.claimed("m4a");
      if (handler === "vide" && !isChapterPictures) return true;
      hasSound ||= handler === "soun";
    }
    const sawEveryTrack = reached + 8 > movie.end;
    return hasSound && sawEveryTrack ? false : undefined;
  }
  return undefined;
}

/** The type of a file that starts with an `ftyp` box: MP4, QuickTime, HEIF and their kin. */
export async function isoMediaType(probe: Probe): Promise<FileType> {
  const { head } = probe;
  const brands: string[] =
    head.toString("latin1", 8, Math.min(head.readUInt32BE(), MAX_FTYP_BYTES)).match(/.{4}/gs) ?? [];
  const major = brands[0] ?? "";
  const branded = findFormat("iso-brand", ({ brand, among }) =>
    (among === "all" ? brands : [major]).some((listed) => brand.test(listed)),
  );
  if (branded) return branded;

  const seemsAudio = /^M4[ABP]/.test(major) || probe.claimed("m4a", "mp4") === "m4a";
  const isVideo = (await hasVideo(probe)) ?? !seemsAudio;
  return isVideo ? "mp4" : "m4a";
}
