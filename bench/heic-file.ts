import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { command } from "./measure";

// Writes HEIC files as an iPhone does. Debian 12's heif-enc can write neither a grid of tiles nor a rotation.

export type Tiles = {
  width: number;
  height: number;
  side: number;
  /** The content of the `hvcC` box. */
  configuration: Buffer;
  /** One coded picture for each tile, row by row. */
  pictures: Buffer[];
};

/** `matrix`, `range` and `pixels` are in ffmpeg's words, and `x265` adds to that encoder's settings. */
type Coding = Pick<Tiles, "width" | "height" | "side"> & {
  matrix?: string;
  range?: string;
  pixels?: string;
  x265?: string;
};

const FIRST_PARAMETER_SET = 32;
const LAST_PARAMETER_SET = 34;
const typeOf = (unit: Buffer): number => (unit[0] ?? 0) >> 1;

/** Big-endian numbers of one length. */
export function numbers(length: number, ...values: number[]): Buffer {
  const bytes = Buffer.alloc(length * values.length);
  for (const [index, value] of values.entries()) bytes.writeUIntBE(value, index * length, length);
  return bytes;
}

export function box(type: string, ...parts: (Uint8Array | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([numbers(4, content.length + 8), Buffer.from(type), content]);
}

/** Cuts a picture into square tiles, and encodes each with x265. */
export async function encodeTiles(picture: string, coding: Coding): Promise<Tiles> {
  const { width, height, side, matrix = "smpte170m", range = "pc", pixels = "yuv420p", x265 = "" } = coding;
  const columns = Math.ceil(width / side);
  const rows = Math.ceil(height / side);
  const filters = [
    `scale=${columns * side}:${rows * side}:out_color_matrix=${matrix}:out_range=${range}`,
    `format=${pixels}`,
    `untile=${columns}x${rows}`,
  ];
  const stream = `${picture}.${Bun.hash(JSON.stringify(coding))}.hevc`;
  const settings = `keyint=1:qp=20:ctu=32:info=0:log-level=error:${x265}`;
  await command(
    ...["ffmpeg", "-y", "-i", picture, "-vf", filters.join(), "-fps_mode", "passthrough"],
    ...["-colorspace", matrix, "-color_range", range],
    ...["-c:v", "libx265", "-preset", "veryfast", "-x265-params", settings, stream],
  );
  const units = readFileSync(stream, "latin1")
    .split("\0\0\x01")
    .slice(1)
    .map((unit) => Buffer.from(unit.replace(/\0$/, ""), "latin1"));
  const slices = units.filter((unit) => typeOf(unit) < FIRST_PARAMETER_SET);
  assert.equal(slices.length, columns * rows);
  const sets = units.filter((unit) => typeOf(unit) >= FIRST_PARAMETER_SET && typeOf(unit) <= LAST_PARAMETER_SET);
  const chroma = pixels.includes("444") ? 0xff : 0xfd;
  const depth = pixels.includes("10") ? 0xfa : 0xf8;
  const configuration = Buffer.concat([
    Buffer.from("010370000000b000000000005af000fc", "hex"),
    numbers(1, chroma, depth, depth, 0, 0, 0x0f, 3),
    ...sets.slice(0, 3).flatMap((unit) => [numbers(1, 0x80 | typeOf(unit)), numbers(2, 1, unit.length), unit]),
  ]);
  const pictures = slices.map((unit) => Buffer.concat([numbers(4, unit.length), unit]));
  return { width, height, side, configuration, pictures };
}

type Extras = {
  /** Boxes such as `colr` and `irot`, for the whole picture and for each tile. */
  properties?: Buffer[];
  tileProperties?: Buffer[];
  /** In TIFF's layout. */
  exif?: Uint8Array;
};

export function writeHeic(tiles: Tiles, { properties = [], tileProperties = [], exif }: Extras = {}): Buffer {
  const { width, height, side, configuration, pictures } = tiles;
  const version = (number: number, flags = 0): Buffer => numbers(1, number, 0, 0, flags);
  const ofTiles = [box("hvcC", configuration), box("ispe", version(0), numbers(4, side, side)), ...tileProperties];
  const ofGrid = [box("ispe", version(0), numbers(4, width, height)), ...properties];
  const all = [...ofTiles, ...ofGrid];
  const lastTile = numbers(1, 0, 0, Math.ceil(height / side) - 1, Math.ceil(width / side) - 1);
  const items = [
    ...pictures.map((data) => ({ type: "hvc1", data, boxes: ofTiles })),
    { type: "grid", data: Buffer.concat([lastTile, numbers(2, width, height)]), boxes: ofGrid },
    ...(exif ? [{ type: "Exif", data: Buffer.concat([numbers(4, 6), Buffer.from("Exif\0\0"), exif]), boxes: [] }] : []),
  ].map((item, index) => ({ ...item, id: index + 1 }));
  const grid = pictures.length + 1;

  const descriptions = items.map(({ id, type }) =>
    box("infe", version(2, id === grid ? 0 : 1), numbers(2, id, 0), type, "\0"),
  );
  const references = [
    box("dimg", numbers(2, grid, pictures.length, ...pictures.map((_, index) => index + 1))),
    ...(exif ? [box("cdsc", numbers(2, grid + 1, 1, grid))] : []),
  ];
  const associations = items
    .slice(0, grid)
    .flatMap(({ id, boxes }) => [
      numbers(2, id),
      numbers(1, boxes.length, ...boxes.map((one) => 0x80 | (all.lastIndexOf(one) + 1))),
    ]);
  const head = (dataStart: number): Buffer => {
    let end = dataStart;
    const locations = items.flatMap(({ id, data }) => {
      end += data.length;
      return [numbers(2, id, 0, 1), numbers(4, end - data.length, data.length)];
    });
    const meta = box(
      "meta",
      version(0),
      box("hdlr", Buffer.alloc(8), "pict", Buffer.alloc(13)),
      box("pitm", version(0), numbers(2, grid)),
      box("iinf", version(0), numbers(2, items.length), ...descriptions),
      box("iref", version(0), ...references),
      box("iprp", box("ipco", ...all), box("ipma", version(0), numbers(4, grid), ...associations)),
      box("iloc", version(0), numbers(2, 0x4400, items.length), ...locations),
    );
    return Buffer.concat([box("ftyp", "heic", numbers(4, 0), "mif1MiHBheic"), meta]);
  };
  return Buffer.concat([head(head(0).length + 8), box("mdat", ...items.map(({ data }) => data))]);
}
