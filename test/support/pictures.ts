import { writeFileSync } from "node:fs";
import { attempt, tool } from "./tools";

// No packaged program writes a camera's RAW file, so these are put together from a picture's pixels.

const BYTE = 1;
const TEXT = 2;
const SHORT = 3;
const LONG = 4;
const FRACTION = 5;
const SIGNED_FRACTION = 10;
const ARRAYS = { [BYTE]: Uint8Array, [SHORT]: Uint16Array, [LONG]: Uint32Array };

/** The sensor's green is stronger than its red and blue, so only the camera's white balance makes grey look grey. */
const NEUTRAL = [0.5, 1, 0.7];
const XYZ_TO_SRGB = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057];
const WHITE_LEVEL = 4095;
const PREVIEW_SIDE = 8;

function bytesOf(type, values) {
  if (type === TEXT) return Buffer.from(`${values}\0`);
  if (type in ARRAYS) return Buffer.from(ARRAYS[type].from(values).buffer);
  return Buffer.from(Int32Array.from(values.flatMap((value) => [Math.round(value * 10_000), 10_000])).buffer);
}

/** A TIFF directory for the place `offset`, of fields `[tag, type, values]`. */
function directory(fields, offset) {
  const table = Buffer.alloc(2 + fields.length * 12 + 4);
  const parts = [table];
  table.writeUInt16LE(fields.length);
  for (const [index, [tag, type, values]] of fields.toSorted(([a], [b]) => a - b).entries()) {
    const bytes = bytesOf(type, values);
    const at = 2 + index * 12;
    table.writeUInt16LE(tag, at);
    table.writeUInt16LE(type, at + 2);
    table.writeUInt32LE(type === TEXT ? bytes.length : values.length, at + 4);
    if (bytes.length <= 4) table.set(bytes, at + 8);
    else {
      table.writeUInt32LE(offset + Buffer.concat(parts).length, at + 8);
      parts.push(bytes, Buffer.alloc(bytes.length % 2));
    }
  }
  return Buffer.concat(parts);
}

/** What a sensor with a red, green, green and blue filter sees of a picture. */
function mosaicOf(picture) {
  const [width, height] = tool("identify", "-format", "%w %h", picture).split(" ").map(Number);
  const { bytes } = attempt(
    "convert",
    picture,
    "-colorspace",
    "RGB",
    "-set",
    "colorspace",
    "sRGB",
    "-depth",
    "16",
    "-endian",
    "LSB",
    "rgb:-",
  );
  const samples = Uint16Array.from({ length: width * height }, (_, at) => {
    const channel = ((at % width) % 2) + (Math.floor(at / width) % 2);
    return (bytes.readUInt16LE((at * 3 + channel) * 2) / 65_535) * NEUTRAL[channel] * WHITE_LEVEL;
  });
  return { width, height, sensor: Buffer.from(samples.buffer) };
}

const imageFields = (width, height, bits, photometric, offset, length) => [
  [256, LONG, [width]],
  [257, LONG, [height]],
  [258, SHORT, bits],
  [259, SHORT, [1]],
  [262, SHORT, [photometric]],
  [273, LONG, [offset]],
  [277, SHORT, [bits.length]],
  [278, LONG, [height]],
  [279, LONG, [length]],
];

const DNG_FIELDS = [
  [50706, BYTE, [1, 4, 0, 0]],
  [50721, SIGNED_FRACTION, XYZ_TO_SRGB.map((value, at) => value * NEUTRAL[Math.floor(at / 3)])],
  [50728, FRACTION, NEUTRAL],
  [50778, SHORT, [21]],
];

/** As in a camera's file, the first picture is a small preview, here a black one. With a `make`, it is no DNG. */
export function writeRaw(path, picture, { orientation = 1, make = "" } = {}) {
  const { width, height, sensor } = mosaicOf(picture);
  const preview = Buffer.alloc(PREVIEW_SIDE * PREVIEW_SIDE * 3);
  const [secondAt, previewAt] = [1024, 2048];
  const first = [
    [254, LONG, [1]],
    ...imageFields(PREVIEW_SIDE, PREVIEW_SIDE, [8, 8, 8], 2, previewAt, preview.length),
    [271, TEXT, make || "Example"],
    [272, TEXT, "Model 1"],
    [274, SHORT, [orientation]],
    [315, TEXT, "Ada Example"],
    [330, LONG, [secondAt]],
    ...(make ? [] : DNG_FIELDS),
  ];
  const second = [
    [254, LONG, [0]],
    ...imageFields(width, height, [16], 32803, previewAt + preview.length, sensor.length),
    [33421, SHORT, [2, 2]],
    [33422, BYTE, [0, 1, 1, 2]],
    [50717, LONG, [WHITE_LEVEL]],
  ];
  const head = Buffer.alloc(previewAt);
  head.write("II*\0\x08", "latin1");
  head.set(directory(first, 8), 8);
  head.set(directory(second, secondAt), secondAt);
  writeFileSync(path, Buffer.concat([head, preview, sensor]));
  return path;
}
