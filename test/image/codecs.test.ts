import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { ConvertdError } from "../../src/core/errors";
import { composeApng, parseApng } from "../../src/engines/sharp/codecs/apng";
import { decodeBitmap } from "../../src/engines/sharp/codecs/bmp";
import { parseBmp } from "../../src/engines/sharp/codecs/bmp-header";
import { readerOf } from "../../src/engines/sharp/codecs/bytes";
import { largestIcon } from "../../src/engines/sharp/codecs/ico";
import { embeddableJpeg } from "../../src/engines/sharp/codecs/jpeg";
import { readChunks, writeChunks } from "../../src/engines/sharp/codecs/png";
import { readDirectories, withoutOrientation, writeDirectory } from "../../src/engines/sharp/codecs/tiff";
import { inputPath } from "../support/folders";

const RUNS = { seed: 20, numRuns: 300 };
const little = (...numbers) => Buffer.from(Int32Array.from(numbers).buffer);
const big = (...numbers) => little(...numbers).swap32();

function bmp({ width, height, bits, compression = 0 }, table, body) {
  const info = little(40, width, height, 1 | (bits << 16), compression, 0, 0, 0, 0, 0);
  return Buffer.concat([Buffer.from("BM"), little(0, 0, 54 + table.length), info, table, Buffer.from(body)]);
}

const decode = (file) => [...decodeBitmap(parseBmp(file), "bmp").data];
const greys = (bits) => little(...Array.from({ length: 2 ** bits }, (_, n) => n * 0x010101));
const grid = (value) =>
  fc
    .integer({ min: 1, max: 11 })
    .chain((width) =>
      fc.array(fc.array(value, { minLength: width, maxLength: width }), { minLength: 1, maxLength: 5 }),
    );

function pack(values, bits, multiple) {
  const text = values.map((value) => value.toString(2).padStart(bits, "0")).join("");
  return text
    .padEnd(Math.ceil(text.length / multiple) * multiple, "0")
    .match(/.{8}/g)
    .map((byte) => Number.parseInt(byte, 2));
}

test("palette rows decode at any depth, width and direction", () => {
  const property = fc.property(
    grid(fc.nat(255)),
    fc.constantFrom(1, 2, 4, 8),
    fc.boolean(),
    (values, bits, topDown) => {
      const rows = values.map((row) => row.map((value) => value % 2 ** bits));
      const body = (topDown ? rows : rows.toReversed()).flatMap((row) => pack(row, bits, 32));
      const file = bmp(
        { width: rows[0].length, height: topDown ? -rows.length : rows.length, bits },
        greys(bits),
        body,
      );
      expect(decode(file)).toEqual(rows.flat().flatMap((value) => [value, value, value]));
    },
  );
  fc.assert(property, RUNS);
});

test("runs and literal stretches decode alike", () => {
  const property = fc.property(grid(fc.nat(15)), fc.constantFrom(4, 8), fc.boolean(), (rows, bits, literal) => {
    const encode = (row) =>
      literal && row.length > 2
        ? [0, row.length, ...pack(row, bits, 16)]
        : row.flatMap((value) => [1, ...pack([value], bits, 8)]);
    const body = [...rows.toReversed().flatMap((row) => [...encode(row), 0, 0]), 0, 1];
    const file = bmp(
      { width: rows[0].length, height: rows.length, bits, compression: bits === 8 ? 1 : 2 },
      greys(bits),
      body,
    );
    expect(decode(file)).toEqual(rows.flat().flatMap((value) => [value, value, value]));
  });
  fc.assert(property, RUNS);
});

test("bit fields may lie in any order", () => {
  const orders = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
  const property = fc.property(
    orders,
    fc.array(fc.integer({ min: 1, max: 255 }), { minLength: 4, maxLength: 4 }),
    (order, bytes) => {
      const masks = little(...order.map((place) => 255 << (8 * place)));
      expect(decode(bmp({ width: 1, height: 1, bits: 32, compression: 6 }, masks, bytes))).toEqual(
        order.map((place) => bytes[place]),
      );
    },
  );
  fc.assert(property, RUNS);
});

test("32 bits with an unused fourth byte are opaque", () => {
  expect(decode(bmp({ width: 1, height: 1, bits: 32 }, Buffer.alloc(0), [1, 2, 3, 0]))).toEqual([3, 2, 1, 255]);
});

/** Two pixels wide. A frame's data is its bare RGBA, which the decoder below hands back. */
const apngChunks = (frames) => [
  { type: "IHDR", data: Buffer.concat([big(2, 1), Buffer.from([8, 6, 0, 0, 0])]) },
  { type: "acTL", data: big(frames.length, 0) },
  ...frames.flatMap(({ left, rgba, disposal = 0, blend = 0 }) => [
    {
      type: "fcTL",
      data: Buffer.concat([big(0, rgba.length / 4, 1, left, 0), Buffer.from([0, 1, 0, 10, disposal, blend])]),
    },
    { type: "fdAT", data: Buffer.from([0, 0, 0, 0, ...rgba]) },
  ]),
];

test.each([
  ["kept", 0, [127, 0, 128, 255]],
  ["cleared", 1, [0, 0, 0, 0]],
  ["restored", 2, [255, 0, 0, 255]],
])("a blended APNG frame is %s", async (_, disposal, after) => {
  const red = [255, 0, 0, 255];
  const frames = [
    { left: 0, rgba: [...red, ...red] },
    { left: 1, rgba: [0, 0, 255, 128], blend: 1, disposal },
    { left: 0, rgba: [9, 9, 9, 9] },
  ];
  const strip = await composeApng(parseApng(writeChunks(apngChunks(frames))), async (png) => readChunks(png)[1].data);
  expect([...strip.subarray(8)]).toEqual([...red, 127, 0, 128, 255, 9, 9, 9, 9, ...after]);
});

const mutated = (bytes) =>
  fc
    .tuple(
      fc.array(fc.tuple(fc.nat(Math.min(bytes.length - 1, 140)), fc.nat(255)), { maxLength: 4 }),
      fc.option(fc.nat(bytes.length), { freq: 2 }),
    )
    .map(([edits, end]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of edits) copy[at] = value;
      return copy.subarray(0, end ?? undefined);
    });

function decodeIfSmall(bitmap, format) {
  if (!bitmap.body || bitmap.storage === "embedded" || bitmap.width * bitmap.height > 100_000) return;
  const { data, width, height, channels } = decodeBitmap(bitmap, format);
  expect(data.length).toBe(width * height * channels);
}

const sample = (name) => mutated(readFileSync(inputPath(name)));
const smallApng = apngChunks([
  { left: 0, rgba: [1, 2, 3, 4] },
  { left: 1, rgba: [1, 2, 3, 4] },
]);

test.each([
  ["BMP", sample("quadrants.bmp"), (file) => decodeIfSmall(parseBmp(file), "bmp")],
  [
    "run-length BMP",
    mutated(bmp({ width: 4, height: 2, bits: 4, compression: 2 }, greys(4), [4, 18, 0, 2, 1, 1, 0, 3, 1, 2, 0, 1])),
    (file) => decodeIfSmall(parseBmp(file), "bmp"),
  ],
  ["ICO", sample("icon.ico"), (file) => decodeIfSmall(largestIcon(file), "ico")],
  [
    "APNG",
    // Checksums are made afresh, so that the damage reaches the frame parser.
    fc
      .nat(smallApng.length - 1)
      .chain((n) =>
        mutated(smallApng[n].data).map((data) => writeChunks(smallApng.with(n, { ...smallApng[n], data }))),
      ),
    (file) => {
      const { frames, width } = parseApng(file);
      for (const frame of frames) expect(frame.left + frame.width).toBeLessThanOrEqual(width);
    },
  ],
  [
    "TIFF",
    sample("two-pages.tiff"),
    (file) => [withoutOrientation(file), readDirectories(readerOf(file)).map((page) => writeDirectory(page, 8))],
  ],
  [
    "JPEG",
    sample("located.jpg"),
    (file) => expect(embeddableJpeg(file, false)?.length ?? 0).toBeLessThanOrEqual(file.length),
  ],
])("a damaged %s is read or refused, and never crashes its parser", (_, files, parse) => {
  const property = fc.property(files, (file) => {
    try {
      parse(file);
    } catch (error) {
      if (!(error instanceof ConvertdError)) throw error;
    }
  });
  fc.assert(property, RUNS);
});
