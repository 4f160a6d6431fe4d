import type { Kind } from "./names";
import type { Probe } from "./probe";

const MAX_BOXES = 256;
const TRACK_HEAD_BYTES = 16 * 1024;

type Box = { type: string; start: number; end: number };

async function* boxes(probe: Probe, from: number, to: number): AsyncIterable<Box> {
  for (let at = from, count = 0; at < to && count < MAX_BOXES; count++) {
    const header = await probe.read(at, 16);
    if (header.length < 8) return;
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
    let [sound, reached] = [false, movie.start];
    for await (const { type, start, end } of boxes(probe, movie.start, movie.end)) {
      reached = end;
      if (type !== "trak") continue;
      const track = (await probe.read(start, Math.min(end - start, TRACK_HEAD_BYTES))).toString("latin1");
      const handler = /hdlr.{8}(vide|soun)/s.exec(track)?.[1];
      // An audiobook keeps its chapter pictures in a video track.
      const pictures = /stsd.{12}(jpeg|png )/s.test(track) && probe.claimed("m4a");
      if (handler === "vide" && !pictures) return true;
      sound ||= handler === "soun";
    }
    return sound && reached + 8 > movie.end ? false : undefined;
  }
  return undefined;
}

/** For a file that starts with an `ftyp` box. */
export async function isoMediaKind(probe: Probe): Promise<Kind> {
  const { head } = probe;
  const brands: string[] = head.toString("latin1", 8, Math.min(head.readUInt32BE(), 256)).match(/.{4}/gs) ?? [];
  const major = brands[0] ?? "";
  if (major === "crx ") return "image/x-canon-cr3";
  if (brands.some((brand) => /^avi[fs]/.test(brand))) return "avif";
  if (brands.some((brand) => /^(hei[cxms]|hev[cxms]|mif1|msf1)/.test(brand))) return "heic";
  if (major === "qt  ") return "mov";
  if (major.startsWith("3g")) return "3gp";
  const video = (await hasVideo(probe)) ?? !(/^M4[ABP]/.test(major) || probe.claimed("m4a", "mp4") === "m4a");
  return video ? "mp4" : "m4a";
}
