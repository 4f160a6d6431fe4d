import { expect, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import sharp from "sharp";
import { createCatalog } from "../../src/catalog/catalog";
import { inputPath } from "../support/folders";
import { writeRaw } from "../support/pictures";
import { tool } from "../support/tools";
import {
  BLUE,
  convert,
  converted,
  cut,
  differentPixels,
  expectColour,
  expectQuadrants,
  failure,
  fileOf,
  identify,
  imageRig,
  LOSSLESS,
  look,
  magick,
  newPath,
  PRESERVE,
  QUADRANTS,
  RED,
  setTags,
  TEXTURE,
  tags,
} from "./rig";

const HALF_CLEAR = [QUADRANTS, "-alpha", "set", "-channel", "A", "-evaluate", "set", "50%", "+channel"];
const DEEP = magick("PNG64:a.png", ...HALF_CLEAR, "-depth", "16", "-evaluate", "multiply", "0.77", "-strip");

function written(name, ...command) {
  const path = newPath(name);
  tool(...command, path);
  return path;
}
const asJxl = (path, ...settings) => written("a.jxl", "cjxl", "-e", "1", ...settings, path);
const fromJxl = (path, format = "png") => written(`a.${format}`, "djxl", path);
const asJp2 = (path, name = "a.jp2") => written(name, "opj_compress", "-n", "2", "-i", path, "-o");

test("a RAW photo is developed whole, upright and with its white balance", async () => {
  const scene = magick("a.png", QUADRANTS, "-fill", "gray50", "-draw", "rectangle 64,32 128,64");
  const raw = writeRaw(newPath("photo.dng"), scene, { orientation: 6 });
  const result = await convert(raw, "png");
  expectQuadrants(result.output, "64x128", BLUE, RED);
  expectColour(look(result.output).at(0.25, 0.75), [127, 127, 127], 4);
  expect([identify(result.output, "%z"), tags(result.output).Artist, result.warnings]).toEqual(["16", undefined, []]);
  expect(tags(await converted(raw, "jpg", {}, PRESERVE)).Artist).toBe("Ada Example");
});

test("a camera that LibRaw does not know gives a warning", async () => {
  const result = await convert(writeRaw(newPath("a.nef"), QUADRANTS, { make: "NIKON CORPORATION" }), "jpg");
  expect([look(result.output).size, result.warnings]).toEqual(["128x64", ["color_approximate"]]);
});

test.each([
  ["jp2", asJp2],
  ["psd", (png) => magick("a.psd", png, "-type", "TrueColorAlpha")],
  ["pam", (png) => magick("a.pam", png)],
])("%s keeps 16 bits and transparency", async (_, make) => {
  const output = await converted(make(DEEP), "png");
  expect([identify(output, "%z %[opaque]").toLowerCase(), differentPixels(DEEP, output)]).toEqual(["16 false", "0"]);
});

test.each([
  ["a bare JPEG 2000 stream of 12 bits", () => asJp2(magick("a.ppm", QUADRANTS, "-depth", "12"), "a.j2k")],
  ["JPEG XL of 10 bits", () => asJxl(magick("PNG48:a.png", QUADRANTS), "-d", "0", "--override_bitdepth=10")],
  ["a plain PPM", () => magick("a.ppm", QUADRANTS, "-compress", "none")],
  [
    "a run-length Targa with a palette",
    () => magick("a.tga", QUADRANTS, "-type", "Palette", "-compress", "RLE", "-orient", "TopLeft"),
  ],
  [
    "a Targa whose fourth byte is unused",
    () => written("a.tga", "ffmpeg", "-i", QUADRANTS, "-vf", "format=rgba,lut=a=0"),
  ],
  ["a large Photoshop document of 16 bits", () => magick("a.psb", QUADRANTS, "-type", "TrueColor", "-depth", "16")],
  ["a Lab Photoshop document", () => magick("a.psd", QUADRANTS, "-colorspace", "Lab")],
])("%s is read", async (_, make) => {
  const picture = look(await converted(make(), "png"));
  expectColour(picture.at(0.25, 0.25), [...RED, 255]);
  expectColour(picture.at(0.25, 0.75), [...BLUE, 255]);
});

const numbers = (bytes, ...values) =>
  Buffer.concat(values.map((value) => Buffer.from(value.toString(16).padStart(bytes * 2, "0"), "hex")));
const sized = (...parts) => Buffer.concat([numbers(4, Buffer.concat(parts).length), ...parts]);
const resource = (id, content) => Buffer.concat([Buffer.from("8BIM"), numbers(2, id, 0), sized(content)]);

/** One RGB pixel with a fourth channel. Its single layer is empty. */
function photoshop(pixel, { layerCount, resources = [] }) {
  const layer = Buffer.concat([Buffer.alloc(18), Buffer.from("8BIMnorm\xff\0\0\0", "latin1"), sized(Buffer.alloc(12))]);
  const header = [Buffer.from("8BPS"), numbers(2, 1, 0, 0, 0, 4), numbers(4, 1, 1), numbers(2, 8, 3)];
  const layers = sized(sized(numbers(2, layerCount & 0xffff), layer), sized());
  return fileOf(
    "a.psd",
    Buffer.concat([...header, sized(), sized(...resources), layers, numbers(2, 0), Buffer.from(pixel)]),
  );
}

test("a Photoshop document's fourth channel is transparency only if it says so, and loses its white", async () => {
  const pixelOf = async (layerCount) =>
    look(await converted(photoshop([255, 127, 127, 128], { layerCount }), "png")).at(0, 0);
  expectColour(await pixelOf(-1), [255, 0, 0, 128], 2);
  expect(await pixelOf(1)).toEqual([255, 127, 127, 255]);
});

test("a Photoshop document without its merged picture is refused", async () => {
  const resources = [resource(1057, Buffer.concat([numbers(4, 1), Buffer.alloc(14)]))];
  const error = await failure(convert(photoshop([255, 255, 255, 255], { layerCount: 1, resources }), "png"));
  expect([error.code, error.message]).toEqual(["unsupported_input", expect.stringContaining("Maximize Compatibility")]);
});

const WIDE = newPath("wide.png");
await sharp(QUADRANTS).withIccProfile("p3").toFile(WIDE);

test.each([
  ["psd", () => magick("a.psd", WIDE, "-type", "TrueColor")],
  ["jxl", () => asJxl(WIDE, "-d", "0")],
])("a profile in %s is applied", async (_, make) => {
  expectQuadrants(await converted(make(), "jpg"));
});

test("a CMYK Photoshop document stays CMYK in a lossless tiff", async () => {
  const inks = magick("a.psd", QUADRANTS, "-colorspace", "CMYK");
  const output = await converted(inks, "tiff", {}, LOSSLESS);
  expect(identify(output, "%[colorspace]")).toBe("CMYK");
  expectQuadrants(output);
});

test("JPEG XL keeps its animation", async () => {
  expect(identify(await converted(asJxl(inputPath("animated.gif")), "gif"), "%T ")).toBe("20 20 20");
});

const small = await imageRig({ max_megapixels: 1 });

test("they are merged, marked and measured like any picture", async () => {
  const files = [writeRaw(newPath("a.dng"), QUADRANTS, { orientation: 8 }), magick("a.psd", QUADRANTS)];
  const merged = await small.run(files, [{ op: "merge" }]);
  expect(tool("pdfimages", "-list", merged.output)).toMatch(/image +64 +128.*image +128 +64/s);
  const marked = await small.run([files[0]], [{ op: "watermark", image: "a.psd" }], { assets: [files[1]] });
  expect([identify(marked.output, "%m"), marked.warnings]).toEqual(["JPEG", ["format_changed"]]);
  expect(await small.facts(files[0])).toMatchObject({ width: 64, height: 128 });
});

test.each([
  ["psd", () => magick("a.psd", TEXTURE, "+repage")],
  ["jxl", () => asJxl(TEXTURE)],
  ["jp2", () => asJp2(TEXTURE)],
  ["tga", () => magick("a.tga", TEXTURE, "-compress", "RLE")],
  ["ppm", () => magick("a.ppm", TEXTURE)],
  ["dng", () => writeRaw(newPath("a.dng"), QUADRANTS)],
])("a cut-off %s is refused", async (_, make) => {
  expect((await failure(convert(cut(make(), 0.2), "png"))).code).toBe("corrupt_input");
});

test("the budget is checked on the header alone", async () => {
  const error = await failure(small.convert(fileOf("a.pgm", "P5 2000 2000 255\n\0"), "png"));
  expect([error.code, error.message]).toEqual(["limit_exceeded", expect.stringContaining("4 megapixels")]);
});

test("a JPEG goes into jxl unchanged, with its orientation and colours, and without its other metadata", async () => {
  const jpeg = newPath("a.jpg");
  await sharp(TEXTURE).resize(160).withIccProfile("p3").toFile(jpeg);
  setTags(jpeg, "-Orientation=6", "-Artist=Ada");
  const output = await converted(jpeg, "jxl");
  const restored = fromJxl(output, "jpg");
  expect(differentPixels(jpeg, restored)).toBe("0");
  expect(statSync(output).size).toBeLessThan(statSync(jpeg).size);
  const { Orientation, ProfileDescription, Artist } = tags(restored);
  expect([Orientation, ProfileDescription, Artist]).toEqual([6, tags(jpeg).ProfileDescription, undefined]);
  expect(readFileSync(fromJxl(await converted(jpeg, "jxl", {}, PRESERVE), "jpg"))).toEqual(readFileSync(jpeg));

  const scaled = await convert(jpeg, "jxl", { width: 20 }, PRESERVE);
  const kept = tags(fromJxl(scaled.output));
  expect(kept.ImageWidth).toBe(20);
  expect(scaled.warnings).toEqual(kept.Artist === "Ada" ? [] : ["metadata_dropped"]);
});

test("lossless jxl keeps every sample, or warns", async () => {
  const opaque = magick("PNG48:a.png", DEEP, "-alpha", "off", "-strip");
  expect(differentPixels(opaque, await converted(await converted(opaque, "jxl", {}, LOSSLESS), "png"))).toBe("0");
  const { output, warnings } = await convert(DEEP, "jxl", {}, LOSSLESS);
  const fuzz = warnings.includes("depth_reduced") ? "1%" : "0";
  expect(differentPixels(DEEP, fromJxl(output), "-fuzz", fuzz)).toBe("0");
});

test("jxl is written at the lowest quality too", async () => {
  expect(look(fromJxl(await converted(QUADRANTS, "jxl", { quality: 1 }))).size).toBe("128x64");
});

test("without an optional engine, a request names its package", () => {
  const ask = (sourceMime, target) => () => createCatalog([]).accept({ sourceMime, target }, true);
  expect(ask("image/x-nikon-nef", "jpg")).toThrow("libraw-bin");
  expect(ask("image/png", "jxl")).toThrow("libjxl-tools");
});
