import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import {
  convert,
  converted,
  differentPixels,
  expectColour,
  expectQuadrants,
  fileOf,
  identify,
  LOSSLESS,
  look,
  magick,
  newPath,
  PRESERVE,
  pdfPage,
  QUADRANTS,
  RED,
  resaved,
  setTags,
  tags,
} from "./rig";

const fixed = (...numbers) => Buffer.from(Int32Array.from(numbers, (n) => Math.round(n * 65536)).buffer).swap32();
const xyz = (...numbers) => Buffer.concat([Buffer.from("XYZ \0\0\0\0"), fixed(...numbers)]);
const gamma = (value) =>
  Buffer.from([...Buffer.from("curv"), 0, 0, 0, 0, 0, 0, 0, 1, Math.floor(value), (value % 1) * 256, 0, 0]);

function profile(space, entries) {
  const all = Object.entries({ wtpt: xyz(0.9642, 1, 0.8249), ...entries });
  const head = Buffer.alloc(132 + all.length * 12);
  head.write(`\x02\x10\0\0mntr${space}XYZ `, 8, "latin1");
  head.write("acsp", 36);
  head.set(fixed(0.9642, 1, 0.8249), 68);
  head.writeUInt32BE(all.length, 128);
  let end = head.length;
  for (const [n, [name, data]] of all.entries()) {
    head.write(name, 132 + n * 12);
    head.writeUInt32BE(end, 136 + n * 12);
    head.writeUInt32BE(data.length, 140 + n * 12);
    end += data.length;
  }
  head.writeUInt32BE(end);
  return fileOf("profile.icc", Buffer.concat([head, ...all.map(([, data]) => data)]));
}

function builtIn(name) {
  const path = newPath("carrier.jpg");
  tool("vips", "icc_transform", QUADRANTS, path, name, "--input-profile", "srgb");
  return magick("profile.icc", path);
}

const [SRGB, P3, CMYK] = ["srgb", "p3", "cmyk"].map(builtIn);
const ADOBE_RGB = profile("RGB ", {
  rXYZ: xyz(0.60974, 0.31111, 0.01947),
  gXYZ: xyz(0.20528, 0.62567, 0.06087),
  bXYZ: xyz(0.14919, 0.06322, 0.74457),
  ...Object.fromEntries(["rTRC", "gTRC", "bTRC"].map((name) => [name, gamma(2.2)])),
});
const LINEAR_GREY = profile("GRAY", { kTRC: gamma(1) });

const BRICK = [200, 70, 50];
const swatch = (name, icc, ...args) =>
  magick(
    name,
    "-size",
    "64x64",
    `xc:rgb(${BRICK})`,
    "-profile",
    SRGB,
    "-profile",
    icc,
    "-type",
    icc === CMYK ? "ColorSeparation" : "TrueColor",
    "-depth",
    "8",
    ...args,
  );
const managed = (path) => look(path, "-profile", SRGB).at(0.5, 0.5);

describe("a colour keeps its look", () => {
  test.each([
    ["Display P3 jpg", () => swatch("in.jpg", P3)],
    ["Adobe RGB png", () => swatch("PNG24:in.png", ADOBE_RGB)],
    ["16-bit Adobe RGB tiff", () => swatch("in.tiff", ADOBE_RGB, "-depth", "16")],
    ["CMYK jpg", () => swatch("in.jpg", CMYK)],
    ["Display P3 heic", () => resaved(swatch("in.tiff", P3), "in.heic")],
    ["Adobe RGB bmp", () => swatch("in.bmp", ADOBE_RGB)],
  ])("from %s", async (_, make) => {
    const input = make();
    expectColour(look(await converted(input, "jpg")).at(0.5, 0.5), BRICK);
    expectColour(managed(await converted(input, "png")), BRICK);
    expectColour(managed(await converted(input, "webp", {}, { ...LOSSLESS, ...PRESERVE })), BRICK);
    expectColour(look(await converted(input, "gif", {}, PRESERVE)).at(0.5, 0.5), BRICK);
    expectColour(look(pdfPage(await converted(input, "pdf"))).at(0.5, 0.5), BRICK);
  });

  test.each(["8", "16"])("from %s-bit grey with a profile", async (depth) => {
    const input = magick("in.tiff", "-size", "16x16", "xc:gray(50%)", "-depth", depth, "-profile", LINEAR_GREY);
    expectColour(look(await converted(input, "jpg")).at(0.5, 0.5), [188, 188, 188], 3);
    expectColour(managed(await converted(input, "png", {}, LOSSLESS)), [188, 188, 188], 3);
    expectColour(managed(await converted(input, "webp", {}, LOSSLESS)), [188, 188, 188], 3);
  });

  test("from CMYK without a profile", async () => {
    expectColour(look(await converted(inputPath("cmyk.jpg"), "png")).at(0.25, 0.25), RED, 50);
  });

  test("and lossless keeps the very numbers, with their profile", async () => {
    for (const input of [swatch("in.tiff", P3), swatch("in.tiff", CMYK)]) {
      const output = await converted(input, "tiff", {}, LOSSLESS);
      expect(differentPixels(input, output)).toBe("0");
      expect(identify(output, "%[profile:icc]")).toBe(identify(input, "%[profile:icc]"));
    }
  });
});

describe("metadata", () => {
  const SECRETS = [
    "-Artist=Secret Author",
    "-Make=Secret Camera",
    "-XMP:Creator=Secret Writer",
    "-GPSLatitude=51.5",
    "-GPSLatitudeRef=N",
  ];
  const tagged = (name, ...more) => {
    const path = magick(name, QUADRANTS, "-type", "TrueColor", "-depth", "8");
    setTags(path, ...SECRETS, ...more);
    return path;
  };
  const jpg = tagged("in.jpg", "-IPTC:By-line=Secret Reporter", "-Comment=Secret note", "-XMP:Orientation=6");
  const tiff = tagged("in.tiff");
  // Phones store the turn in the container, and repeat it in EXIF.
  const heic = tagged("in.heic", "-Orientation=6");

  test.each(["png", "jpg", "webp", "tiff", "avif", "pdf"])("stays out of %s, also when dpi is set", async (target) => {
    for (const input of [jpg, tiff, heic]) {
      for (const options of [{}, { dpi: 300 }]) {
        expect(readFileSync(await converted(input, target, options), "latin1")).not.toContain("Secret");
      }
    }
    const found = tags(await converted(jpg, target, { dpi: 300 }));
    expect([found.GPSLatitude, found.Creator, found["By-line"]]).toEqual([undefined, undefined, undefined]);
  });

  test.each([
    ["jpg", "jpg", jpg],
    ["jpg", "tiff", jpg],
    ["jpg", "webp", jpg],
    ["tiff", "jpg", tiff],
    ["tiff", "tiff", tiff],
    ["heic", "jpg", heic],
    ["heic", "png", heic],
  ])("is preserved from %s to %s, upright", async (_, target, input) => {
    const output = await converted(input, target, {}, PRESERVE);
    const found = tags(output);
    expect(found).toMatchObject({
      Artist: "Secret Author",
      Make: "Secret Camera",
      Creator: "Secret Writer",
      GPSLatitude: 51.5,
    });
    expect(found.Orientation ?? 1).toBe(1);
    expectQuadrants(output);
  });

  test("that a target cannot hold is reported", async () => {
    expect((await convert(jpg, "gif", {}, PRESERVE)).warnings).toEqual(["metadata_dropped"]);
  });

  test.each(["jpg", "png", "tiff"])("dpi is set in %s, or carried over", async (target) => {
    const dpiOf = (path) => Math.round(Number(tool("identify", "-units", "PixelsPerInch", "-format", "%x", path)));
    expect(dpiOf(await converted(jpg, target, { dpi: 300 }))).toBe(300);
    const scan = magick("in.tiff", QUADRANTS, "-units", "PixelsPerInch", "-density", "600");
    expect(dpiOf(await converted(scan, target))).toBe(600);
  });
});
