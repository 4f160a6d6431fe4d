import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { inputPath } from "../support/folders";
import {
  BLUE,
  convert,
  converted,
  differentPixels,
  expectColour,
  expectQuadrants,
  failure,
  identify,
  LIME,
  LOSSLESS,
  look,
  magick,
  PRESERVE,
  pdfPage,
  QUADRANTS,
  RED,
  TEXTURE,
  WHITE,
  YELLOW,
} from "./rig";

test.each([
  ["png", "PNG"],
  ["jpg", "JPEG"],
  ["webp", "WEBP"],
  ["gif", "GIF"],
  ["tiff", "TIFF"],
  ["avif", "AVIF|HEIC"],
])("png to %s", async (target, type) => {
  const { output, warnings } = await convert(QUADRANTS, target);
  expect(identify(output, "%m")).toMatch(new RegExp(type));
  expectQuadrants(output);
  expect(warnings).toEqual([]);
});

test.each([
  [{ width: 64 }, "64x32", RED, LIME],
  [{ height: 128 }, "256x128", RED, LIME],
  [{ width: 64, height: 64 }, "64x32", RED, LIME],
  [{ width: 64, height: 64, fit: "outside" }, "128x64", RED, LIME],
  [{ width: 40, height: 40, fit: "cover" }, "40x40", RED, LIME],
  [{ width: 64, height: 64, fit: "cover" }, "64x64", RED, LIME],
  [{ width: 31, height: 57, fit: "fill" }, "31x57", RED, LIME],
  [{ rotate: 90 }, "64x128", BLUE, RED],
  [{ rotate: 90, width: 32 }, "32x64", BLUE, RED],
  [{ rotate: 270, width: 40, height: 20, fit: "cover" }, "40x20", LIME, YELLOW],
  [{ flip: true }, "128x64", BLUE, YELLOW],
  [{ flop: true }, "128x64", LIME, RED],
  [{ rotate: 90, flip: true }, "64x128", YELLOW, LIME],
])("geometry %j", async (options, size, left, right) => {
  expectQuadrants(await converted(QUADRANTS, "png", options), size, left, right);
});

const ORIENTATIONS = [
  "TopLeft",
  "TopRight",
  "BottomRight",
  "BottomLeft",
  "LeftTop",
  "RightTop",
  "RightBottom",
  "LeftBottom",
];
const withExif = await converted(QUADRANTS, "jpg", { dpi: 96 }, LOSSLESS);

test.each(ORIENTATIONS)("stored orientation %s comes before rotate, flip and resize", async (orientation) => {
  const input = magick("in.jpg", withExif, "-orient", orientation);
  expect(identify(input, "%[orientation]")).toBe(orientation);
  const expectLike = (path, ...steps) => {
    const wanted = look(input, "-auto-orient", ...steps);
    expectQuadrants(path, wanted.size, wanted.at(0.25, 0.25), wanted.at(0.75, 0.25));
  };
  expectLike(await converted(input, "jpg", {}, PRESERVE));
  expectLike(pdfPage(await converted(input, "pdf")));
  const options = { rotate: 90, flip: true, width: 30, height: 20, fit: "cover" };
  expectLike(await converted(input, "png", options), "-rotate", "90", "-flip", "-resize", "30x20!");
});

test("padding is white in jpg, transparent in png, or the background", async () => {
  const contain = { width: 64, height: 64, fit: "contain" };
  expectColour(look(await converted(QUADRANTS, "jpg", contain)).at(0.5, 0.05), WHITE);
  expect(look(await converted(QUADRANTS, "png", contain)).at(0.5, 0.05)[3]).toBe(0);
  const turned = look(await converted(QUADRANTS, "png", { ...contain, rotate: 90, background: "#f80" }));
  expect([turned.size, turned.at(0.05, 0.5)]).toEqual(["64x64", [255, 136, 0, 255]]);
});

test("padding may be very wide", async () => {
  const output = await converted(QUADRANTS, "png", { width: 30000, height: 2, fit: "contain" });
  expect(Buffer.from(await Bun.file(output).bytes()).readUInt32BE(16)).toBe(30000);
});

test.each([
  ["colour", []],
  ["palette", ["-define", "png:format=png8"]],
  ["grey", ["-colorspace", "Gray", "-define", "png:color-type=4", "-define", "png:bit-depth=8"]],
  ["16-bit", ["-define", "png:format=png64"]],
  ["16-bit grey", ["-colorspace", "Gray", "-define", "png:color-type=4", "-define", "png:bit-depth=16"]],
])("transparency of a %s png is kept, or becomes the background", async (_, args) => {
  const input = magick("in.png", inputPath("transparent.png"), ...args);
  expectColour(look(await converted(input, "jpg")).at(0.9, 0.5), WHITE);
  expectColour(look(await converted(input, "png", { background: "blue" })).at(0.9, 0.5), [...BLUE, 255]);
  expect(look(await converted(input, "tiff")).at(0.9, 0.5)[3]).toBe(0);
});

test.each(["png", "jpg", "webp", "gif", "ico"])("grayscale in %s", async (target) => {
  const output = await converted(QUADRANTS, target, { grayscale: true, width: 64, height: 32 });
  expectColour(look(output).at(0.25, 0.25), [127, 127, 127], 4);
  if (target === "png" || target === "jpg") expect(identify(output, "%[channels]")).toMatch(/^gray\b/);
});

test("quality overrides the preset", async () => {
  expect(statSync(await converted(TEXTURE, "jpg", { quality: 10 }, LOSSLESS)).size).toBeLessThan(2000);
});

test.each(["png", "webp", "tiff"])("lossless %s changes no pixel", async (target) => {
  const translucent = magick(
    "in.png",
    TEXTURE,
    "(",
    "+clone",
    "-flop",
    "-colorspace",
    "Gray",
    ")",
    "-alpha",
    "off",
    "-compose",
    "CopyOpacity",
    "-composite",
    "-depth",
    "8",
  );
  for (const input of [TEXTURE, translucent]) {
    expect(look(await converted(input, target, {}, LOSSLESS)).data).toEqual(look(input).data);
  }
});

test("16 bits are kept where they fit, and their loss is reported", async () => {
  const deep = inputPath("deep.png");
  for (const target of ["png", "tiff"])
    expect(differentPixels(deep, await converted(deep, target, {}, LOSSLESS))).toBe("0");
  expect((await convert(deep, "webp", {}, LOSSLESS)).warnings).toEqual(["depth_reduced"]);
});

test("an icon holds each size, square", async () => {
  const output = await converted(QUADRANTS, "ico", { sizes: "256, 16,32", rotate: 180 });
  expect(identify(output, "%wx%h ")).toBe("16x16 32x32 256x256");
  const icon = look(`${output}[1]`);
  expect(icon.at(0.5, 0.05)[3]).toBe(0);
  expectColour(icon.at(0.25, 0.35), YELLOW);
  expect(identify(await converted(QUADRANTS, "ico"), "%w ")).toBe("16 32 48 64 128");
});

test.each([
  ["webp", { width: 20000 }, "invalid_value"],
  ["ico", { width: 257 }, "invalid_value"],
  ["ico", { sizes: "16,512" }, "invalid_value"],
  ["ico", { sizes: "16,,32" }, "invalid_value"],
  ["ico", { sizes: "16", width: 16 }, "invalid_value"],
  ["jpg", { background: "url(x)" }, "invalid_value"],
  ["jpg", { sizes: "16" }, "not_applicable"],
  ["gif", { dpi: 300 }, "not_applicable"],
])("%s refuses %j", async (target, options, code) => {
  expect((await failure(convert(QUADRANTS, target, options))).code).toBe(code);
});
