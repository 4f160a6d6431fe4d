import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PDFDocument, PDFName } from "pdf-lib";
import { runProgram } from "../../../../system/worker-programs";
import type { Objects, Value } from "../../worker/objects";
import {
  type Filter,
  LARGEST_UNPACKED,
  numberIn,
  numbersIn,
  type Stream,
  type Streams,
  unpack,
} from "../../worker/streams";
import { type Raster, readJpeg, resample, type Size, widenSamples } from "./raster";

/** What a picture's dictionary says of it. */
export type Picture = Size & {
  bits: number;
  /** The colour space of the samples, or of the palette's entries, and how many components it has. */
  space: Value;
  channels: number;
  palette?: Buffer;
  hasPlainDecode: boolean;
};

const CHANNELS_OF = new Map([
  ["/DeviceGray", 1],
  ["/CalGray", 1],
  ["/Separation", 1],
  ["/DeviceRGB", 3],
  ["/CalRGB", 3],
  ["/DeviceCMYK", 4],
]);

function channelsOf(objects: Objects, space: Value | undefined): number | undefined {
  const [family, profile] = [objects.resolve(space)].flat();
  if (objects.resolve(family) !== "/ICCBased") return CHANNELS_OF.get(String(objects.resolve(family)));
  const dict = objects.dict(profile);
  // A profile with a range of its own is Lab, whose samples JPEG's colour transform would not suit.
  if (numbersIn(objects, dict?.["/Range"]).some((bound, at) => bound !== at % 2)) return undefined;
  return [1, 3, 4].find((channels) => channels === numberIn(objects, dict?.["/N"]));
}

/** qpdf gives a string that looks like text as that text, from which its bytes cannot be told for sure. */
async function paletteOf(objects: Objects, streams: Streams, table: Value | undefined): Promise<Buffer | undefined> {
  const stream = streams.get(String(table));
  if (stream) return (await unpack(objects, stream, LARGEST_UNPACKED))?.data;
  const text = String(objects.resolve(table));
  return text.startsWith("b:") ? Buffer.from(text.slice(2), "hex") : undefined;
}

/** Undefined for a picture that is not understood. */
export async function describePicture(
  objects: Objects,
  streams: Streams,
  stream: Stream,
): Promise<Picture | undefined> {
  const { dict } = stream;
  const isStencil = objects.resolve(dict["/ImageMask"]) === true;
  const stated = isStencil ? "/DeviceGray" : dict["/ColorSpace"];
  const [family, base, , table] = objects.list(stated);
  const isIndexed = objects.resolve(family) === "/Indexed";
  const space = isIndexed ? base : stated;
  const channels = channelsOf(objects, space);
  const palette = isIndexed ? await paletteOf(objects, streams, table) : undefined;
  const width = numberIn(objects, dict["/Width"]) ?? 0;
  const height = numberIn(objects, dict["/Height"]) ?? 0;
  const bits = isStencil ? 1 : (numberIn(objects, dict["/BitsPerComponent"]) ?? 8);
  const top = isIndexed ? 2 ** bits - 1 : 1;
  const hasPlainDecode = numbersIn(objects, dict["/Decode"]).every((bound, at) => bound === (at % 2) * top);

  if (!space || !channels || ![1, 2, 4, 8, 16].includes(bits)) return undefined;
  if (![width, height].every((side) => Number.isInteger(side) && side > 0)) return undefined;
  if (numberIn(objects, dict["/SMaskInData"])) return undefined;
  // The indexes of a 1-bit picture are kept as they are, so its palette does not matter.
  if (isIndexed && bits === 1) return { width, height, bits, space, channels: 1, hasPlainDecode };
  if (isIndexed && (!palette || !hasPlainDecode || bits > 8)) return undefined;
  return { width, height, bits, space, channels, palette, hasPlainDecode };
}

function fromSamples(picture: Picture, packed: Buffer): Raster | undefined {
  const { width, height, bits, channels, palette } = picture;
  const perRow = palette ? width : width * channels;
  if (packed.length < Math.ceil((perRow * bits) / 8) * height) return undefined;
  const samples = widenSamples(packed, perRow, height, bits, !palette);
  if (!palette) return { width, height, channels, data: samples };

  const data = Buffer.alloc(width * height * channels);
  const last = Math.floor(palette.length / channels) - 1;
  for (let pixel = 0; pixel < samples.length; pixel++) {
    const entry = Math.min(samples[pixel] ?? 0, last) * channels;
    for (let channel = 0; channel < channels; channel++) {
      data[pixel * channels + channel] = palette[entry + channel] ?? 0;
    }
  }
  return { width, height, channels, data };
}

/** A PDF that draws only this picture, in a device's colours, so that poppler gives its samples unchanged. */
async function pdfAround(objects: Objects, picture: Picture, data: Buffer, codec: Filter): Promise<Uint8Array> {
  const pdf = await PDFDocument.create();
  const parameters = Object.entries(codec.parameters).map(([key, value]) => [
    key.slice(1),
    numberIn(objects, value) ?? objects.resolve(value) === true,
  ]);
  const image = pdf.context.stream(data, {
    Subtype: "Image",
    Width: picture.width,
    Height: picture.height,
    BitsPerComponent: picture.bits,
    ColorSpace: picture.channels === 1 ? "DeviceGray" : "DeviceRGB",
    Filter: codec.name.slice(1),
    DecodeParms: Object.fromEntries(parameters),
  });
  const { node } = pdf.addPage();
  node.setXObject(PDFName.of("Picture"), pdf.context.register(image));
  node.addContentStream(pdf.context.register(pdf.context.stream("/Picture Do")));
  return pdf.save({ useObjectStreams: false });
}

/** Whether a JPEG 2000 stream holds 8-bit samples of just the size and channels that the PDF states. */
function isPlainJpeg2000(data: Buffer, { width, height, channels, bits, hasPlainDecode }: Picture): boolean {
  const at = data.indexOf(Buffer.from([0xff, 0x4f, 0xff, 0x51]));
  // A Decode array is ignored for JPEG 2000, but would apply to the new stream.
  if (!hasPlainDecode || channels === 4) return false;
  if (at < 0 || bits !== 8 || data.subarray(0, at).includes("pclr")) return false;
  const hasSize = data.readUInt32BE(at + 8) === width && data.readUInt32BE(at + 12) === height;
  return hasSize && data.readUInt16BE(at + 40) === channels && data[at + 42] === 7;
}

/** sharp reads neither JPEG 2000 nor fax data. */
async function readWithPoppler(pdf: Uint8Array, picture: Picture, parent: string): Promise<Raster | undefined> {
  const { width, height, channels } = picture;
  const folder = await mkdtemp(join(parent, "picture-"));
  try {
    const input = join(folder, "in.pdf");
    await writeFile(input, pdf);
    const { code, stderr } = await runProgram(["pdfimages", input, join(folder, "out")]);
    const name = (await readdir(folder)).find((file) => file.startsWith("out"));
    if (code !== 0 || stderr !== "" || !name) return undefined;

    const file = await readFile(join(folder, name));
    if (name.endsWith(".pbm")) {
      // In this format a set bit is black, and in a PDF it is white.
      const packed = file.subarray(-Math.ceil(width / 8) * height).map((byte) => ~byte);
      return fromSamples(picture, Buffer.from(packed));
    }
    const rgb = file.subarray(-width * height * 3);
    const data = channels === 3 ? rgb : Buffer.alloc(width * height).map((_, pixel) => rgb[pixel * 3] ?? 0);
    return { width, height, channels, data: data as Buffer };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Decodes a picture at its own size, or a JPEG at `size`. Undefined if its data is not understood. */
export async function decodePicture(
  objects: Objects,
  picture: Picture,
  { data, codec }: { data: Buffer; codec?: Filter },
  size: Size,
  folder: string,
): Promise<Raster | undefined> {
  if (!codec) return fromSamples(picture, data);
  if (picture.palette) return undefined;
  if (codec.name === "/DCTDecode") {
    const transform = numberIn(objects, codec.parameters["/ColorTransform"]);
    const isUsual = transform === undefined || picture.channels === 1 || (transform === 1 && picture.channels === 3);
    return isUsual && picture.bits === 8 ? readJpeg(data, picture, picture.channels, size) : undefined;
  }
  const isFax = codec.name === "/CCITTFaxDecode" && picture.bits === 1;
  const isJpeg2000 = codec.name === "/JPXDecode" && isPlainJpeg2000(data, picture);
  if (!isFax && !isJpeg2000) return undefined;
  const raster = await readWithPoppler(await pdfAround(objects, picture, data, codec), picture, folder);
  return raster && isJpeg2000 ? resample(raster, size) : raster;
}
