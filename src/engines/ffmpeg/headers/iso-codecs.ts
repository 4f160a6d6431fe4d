import { AAC_RATE_CODES } from "../container-parts";
import type { Stream } from "../probe";

// Reads the description of an MP4 or QuickTime track's codec. Only what phones and editors usually write is known.

type Codec = Omit<Stream, "index">;

/** Primaries, transfer curves and matrices share these numbers. 2 says that the file does not tell. */
const COLOUR_NAMES: Record<number, string> = { 1: "bt709", 2: "unknown", 5: "bt470bg", 6: "smpte170m" };
const H264_HIGH_PROFILE = 100;
const H265_MAIN_PROFILE = 1;
const AAC_LOW_COMPLEXITY = 2;

/** Three descriptors lie one inside the other, each with a tag and a length. The last starts with AAC's settings. */
const LENGTH = "(?:[89a-f].){0,3}..";
const AAC_SETTINGS = new RegExp(`^0{8}03${LENGTH}.{6}04${LENGTH}40.{24}05${LENGTH}(.{4})`);

/** The first `length` bytes in the box of this name, wherever it lies in the description. */
function boxIn(description: Buffer, name: string, length: number): Buffer | undefined {
  const at = description.indexOf(name);
  return at < 0 ? undefined : Buffer.concat([description.subarray(at + 4)], length);
}

/** For H.264 and H.265 with 8 bits, 4:2:0 and ordinary colours. */
export function pictureCodec(description: Buffer): Codec | undefined {
  const isH264 = (boxIn(description, "avcC", 2)?.readUInt8(1) ?? Infinity) <= H264_HIGH_PROFILE;
  const isH265 = ((boxIn(description, "hvcC", 2)?.readUInt8(1) ?? 0) & 31) === H265_MAIN_PROFILE;
  const colours = boxIn(description, "colr", 11);
  const names = [4, 6, 8].map((at) => COLOUR_NAMES[colours?.readUInt16BE(at) ?? 2]);
  if (!(isH264 || isH265) || names.includes(undefined)) return undefined;
  const [color_primaries, color_transfer, color_space] = names;
  const isFullRange = colours?.toString("latin1", 0, 4) === "nclx" && colours.readUInt8(10) >= 128;
  const pixel = boxIn(description, "pasp", 8);
  return {
    codec_type: "video",
    codec_name: isH264 ? "h264" : "hevc",
    width: description.readUInt16BE(40),
    height: description.readUInt16BE(42),
    pix_fmt: isFullRange ? "yuvj420p" : "yuv420p",
    sample_aspect_ratio: pixel && `${pixel.readUInt32BE(0)}:${pixel.readUInt32BE(4)}`,
    color_primaries,
    color_transfer,
    color_space,
  };
}

/** For plain AAC in mono or stereo. */
export function soundCodec(description: Buffer): Codec | undefined {
  const [, found = "0"] = AAC_SETTINGS.exec(boxIn(description, "esds", 64)?.toString("hex") ?? "") ?? [];
  const settings = Number.parseInt(found, 16);
  const rate = AAC_RATE_CODES[(settings >> 7) & 15];
  const channels = (settings >> 3) & 15;
  if (settings >> 11 !== AAC_LOW_COMPLEXITY || !rate || ![1, 2].includes(channels)) return undefined;
  return { codec_type: "audio", codec_name: "aac", profile: "LC", sample_rate: `${rate}`, channels };
}
