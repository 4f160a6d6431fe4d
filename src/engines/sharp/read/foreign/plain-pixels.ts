import { existsSync } from "node:fs";
import { openImage } from "../../../../system/sharp";
import { withFileReader } from "../../codecs/bytes";
import { damaged, unsupported } from "../../faults";
import type { ReadRequest } from "../../job";
import type { Picture, Size, Source } from "../../picture";
import { runProgram, workingFile } from "../../programs";
import { readNative } from "../native";
import type { ForeignPicture } from "./header";

// Targa and Netpbm hold little but pixels, and ffmpeg decodes both.

const NETPBM_HEADER_BYTES = 4096;
const NETPBM_DECODERS = ["pbm", "pgm", "ppm", "pbm", "pgm", "ppm", "pam"];

async function decode(reader: string[], request: ReadRequest): Promise<Picture> {
  const pattern = workingFile(request, "decoded-%d.png");
  const pathOf = (frame: number): string => pattern.replace(/%d(?=\.png$)/, String(frame));
  const strict = [
    "-v",
    "error",
    "-nostdin",
    "-xerror",
    "-max_pixels",
    String(Math.min(request.maxMegapixels * 2e6, 2e9)),
  ];
  const writer = ["-frames:v", "2", "-compression_level", "0", pattern];
  const { succeeded, stderr } = await runProgram(
    ["ffmpeg", ...strict, ...reader, "-i", request.input, ...writer],
    pathOf(1),
  );
  if (!succeeded && /not supported|not implemented/i.test(stderr)) {
    throw unsupported(request.source, "ffmpeg does not know how its pixels are stored");
  }
  if (!succeeded || /Ran ou\w of data|out of bounds/.test(stderr))
    throw damaged(request.source, "its pixels cannot be decoded");
  if (existsSync(pathOf(2))) request.warn("pages_dropped", "Only the first of the file's pictures was kept.");
  const [picture] = (await readNative(pathOf(1))).pages;
  return { ...picture, dpi: undefined };
}

/** Many programs write 32 bits a pixel and leave the fourth byte at zero, which would show nothing at all. */
async function decodeTarga(request: ReadRequest): Promise<Source> {
  const picture = await decode(["-f", "image2", "-pattern_type", "none", "-c:v", "targa"], request);
  if (!picture.hasAlpha) return { pages: [picture] };
  const alpha = await (await picture.open()).extractChannel("alpha").raw().toBuffer();
  if (alpha.some((sample) => sample > 0)) return { pages: [picture] };
  const opaque = workingFile(request, "opaque.png");
  await (await picture.open()).removeAlpha().png({ compressionLevel: 0 }).toFile(opaque);
  return { pages: [{ ...picture, hasAlpha: false, open: async () => openImage(opaque) }] };
}

export function openTarga(input: string): ForeignPicture {
  const size = withFileReader(input, (read) => read(12, 4));
  return { width: size?.readUInt16LE(0) ?? 0, height: size?.readUInt16LE(2) ?? 0, decode: decodeTarga };
}

function netpbmSize(header: string): Size {
  const words = header.replace(/#[^\r\n]*/g, " ").split(/\s+/);
  const after = (word: string): number => Number(words[words.indexOf(word) + 1]);
  if (words[0] === "P7") return { width: after("WIDTH"), height: after("HEIGHT") };
  return { width: Number(words[1]), height: Number(words[2]) };
}

export async function openNetpbm(input: string): Promise<ForeignPicture> {
  const header = Buffer.from(await Bun.file(input).slice(0, NETPBM_HEADER_BYTES).arrayBuffer()).toString("latin1");
  const field = (name: string): number => Number(new RegExp(`^${name} +(\\d+)`, "m").exec(header)?.[1]);
  // ffmpeg would leave such samples unscaled, and so nearly invisible.
  if (header.startsWith("P7") && field("DEPTH") % 2 === 0 && ![255, 65_535].includes(field("MAXVAL"))) {
    throw unsupported("pnm", "it has transparency, and neither 8 nor 16 bits a channel");
  }
  const reader = ["-f", `${NETPBM_DECODERS[Number(header[1]) - 1]}_pipe`];
  return { ...netpbmSize(header), decode: async (request) => ({ pages: [await decode(reader, request)] }) };
}
