import type { ByteSource } from "../../../core/storage";
import { contentOf, isoBox, named, type Part, partsOf, whole } from "../container-parts";
import type { Probe, Stream } from "../probe";
import { pictureCodec, soundCodec } from "./iso-codecs";

const MAX_TRACKS = 12;
const DESCRIPTION_BYTES = 2048;
/** Tracks of timecodes and of a phone's sensors. No target keeps them. */
const DATA_HANDLERS = ["tmcd", "meta"];
const UNSTATED_LANGUAGE = 0x7fff;

/** An MP4 packs three letters into 15 bits. QuickTime numbers its languages, and English is the first. */
function languageTags(code: number): Record<string, string> {
  if (code === UNSTATED_LANGUAGE) return {};
  const letters = [10, 5, 0].map((shift) => 0x60 + ((code >> shift) & 31));
  return { language: code === 0 ? "eng" : String.fromCharCode(...letters) };
}

async function guessTrack(
  file: ByteSource,
  track: Part,
  movieTimescale: number,
): Promise<Omit<Stream, "index"> | undefined> {
  const inside = (parts: Part[], name: string): Promise<Part[]> => partsOf(file, named(parts, name), isoBox);
  const boxes = await partsOf(file, track, isoBox);
  const media = await inside(boxes, "mdia");
  const handler = (await contentOf(file, named(media, "hdlr"), 12)).toString("latin1", 8);
  if (DATA_HANDLERS.includes(handler)) return { codec_type: "data" };

  const tables = await inside(await inside(media, "minf"), "stbl");
  const read = (parts: Part[], name: string, length: number): Promise<Buffer> =>
    contentOf(file, named(parts, name), length);
  const [trackHeader, mediaHeader, description, timing, sizes] = await Promise.all([
    read(boxes, "tkhd", 48),
    read(media, "mdhd", 22),
    read(tables, "stsd", DESCRIPTION_BYTES),
    read(tables, "stts", 16),
    read(tables, "stsz", 12),
  ]);
  // The bytes after the description belong to other boxes.
  const { start = 0, end = 0 } = named(tables, "stsd") ?? {};
  description.fill(0, Math.max(0, Math.min(end - start, DESCRIPTION_BYTES)));
  const codec =
    handler === "vide" ? pictureCodec(description) : handler === "soun" ? soundCodec(description) : undefined;
  // Later versions of these headers have their fields elsewhere.
  if (!codec || trackHeader[0] !== 0 || mediaHeader[0] !== 0) return undefined;

  const timescale = mediaHeader.readUInt32BE(12);
  const storedTicks = mediaHeader.readUInt32BE(16);
  const shownTicks = Math.round((trackHeader.readUInt32BE(20) * timescale) / movieTimescale) || storedTicks;
  const frames = sizes.readUInt32BE(8);
  const firstRate = `${timescale}/${timing.readUInt32BE(12)}`;
  const isSteady = timing.readUInt32BE(4) === 1;
  const turn = Math.atan2(trackHeader.readInt32BE(44), trackHeader.readInt32BE(40));
  return {
    ...codec,
    duration: (Math.min(storedTicks, shownTicks) / timescale).toFixed(6),
    nb_frames: `${frames}`,
    r_frame_rate: firstRate,
    avg_frame_rate: isSteady ? firstRate : `${frames * timescale}/${storedTicks}`,
    disposition: { default: trackHeader.readUInt8(3) & 1 },
    tags: languageTags(mediaHeader.readUInt16BE(20)),
    side_data_list: [{ rotation: Math.round((-turn * 180) / Math.PI) }],
  };
}

/** For an mp4, mov, m4a or 3gp whose tracks are all of the usual kinds. */
export async function guessIsoMedia(file: ByteSource): Promise<Probe | undefined> {
  const movie = await partsOf(file, named(await partsOf(file, whole(file), isoBox, "moov"), "moov"), isoBox);
  const tracks = movie.filter(({ name }) => name === "trak");
  // A file in fragments tells its length and its frames' times only as it goes.
  if (tracks.length === 0 || tracks.length > MAX_TRACKS || named(movie, "mvex")) return undefined;
  const header = await contentOf(file, named(movie, "mvhd"), 20);
  const timescale = header.readUInt32BE(12);
  const streams: Stream[] = [];
  for (const track of tracks) {
    const stream = await guessTrack(file, track, timescale);
    if (!stream) return undefined;
    streams.push({ ...stream, index: streams.length });
  }
  return { streams, format: { duration: `${header.readUInt32BE(16) / timescale}` }, remarks: "" };
}
