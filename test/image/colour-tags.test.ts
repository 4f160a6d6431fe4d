import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { readerOf } from "../../src/engines/sharp/codecs/bytes";
import { readPictureProperties } from "../../src/engines/sharp/codecs/heif-boxes";
import { readChunks, writeChunks } from "../../src/engines/sharp/codecs/png";
import { profileOf } from "../../src/engines/sharp/colour/profile";
import { SRGB } from "../../src/engines/sharp/colour/space";
import { someOf } from "../support/thorough";
import { tool } from "../support/tools";
import { convert, converted, expectColour, failure, fileOf, look, magick, newPath, pdfPage, tags } from "./rig";

const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer).swap32();

/** A PNG of one colour, with only the given chunks beside its pixels. */
function png(colour, chunks, type = "PNG24") {
  const options = type === "PNG" ? ["-define", "png:color-type=0", "-define", "png:bit-depth=8"] : [];
  const plain = magick(`${type}:in.png`, "-size", "64x64", `xc:rgb(${colour})`, "-strip", ...options);
  const [header, ...rest] = readChunks(readFileSync(plain)).filter(({ type }) => /^[A-Z]/.test(type));
  const added = Object.entries(chunks).map(([type, data]) => ({ type, data: Buffer.from(data) }));
  return fileOf("in.png", writeChunks([header, ...added, ...rest]));
}

/** The colour in the middle, after the system's libvips has applied any profile. */
function shown(path) {
  if (path.endsWith("pdf")) return look(pdfPage(path)).at(0.5, 0.5);
  if (!tags(path).ProfileDescription) return look(path).at(0.5, 0.5);
  const srgb = newPath("srgb.png");
  tool("vips", "icc_transform", path, srgb, "srgb", "--embedded");
  return look(srgb).at(0.5, 0.5);
}

/** What ffmpeg's zscale makes of the same numbers. */
function byZscale(colour, primaries, transfer) {
  const output = newPath("out.png");
  const scale = `zscale=pin=${primaries}:tin=${transfer}:min=gbr:rin=full:p=1:t=13:m=gbr:r=full:npl=203:agamma=0`;
  tool("ffmpeg", "-i", png(colour, {}), "-vf", `format=gbrp,${scale},format=gbrp`, output);
  return look(output).at(0.5, 0.5);
}

describe("a PNG", () => {
  const LINEAR = { gAMA: words(100_000) };

  const TARGETS = ["jpg", "png", "webp", "tiff", "pdf"];

  test.each(TARGETS)("with linear gamma is right in %s", async (target) => {
    for (const type of someOf(["PNG24", "PNG48", "PNG8", "PNG"], 4, TARGETS.indexOf(target))) {
      expectColour(shown(await converted(png([55, 55, 55], LINEAR, type), target)), [128, 128, 128], 3);
    }
  });

  test("keeps its numbers under the usual gamma, an sRGB chunk or nonsense", async () => {
    const cases = [{ gAMA: words(45_455) }, { sRGB: [0], ...LINEAR }, { gAMA: words(0), cHRM: Buffer.alloc(32) }];
    for (const chunks of cases) {
      expectColour(look(await converted(png([20, 55, 200], chunks), "png")).at(0.5, 0.5), [20, 55, 200], 0);
    }
  });

  test("in Display P3 is right by cHRM and by cICP, at any depth and quality", async () => {
    const expected = byZscale([184, 63, 57], 12, 13);
    const cHRM = words(31_270, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6000);
    const ways = [
      ["PNG24", "jpg", {}],
      ["PNG48", "jpg", {}],
      ["PNG24", "png", { quality: 100 }],
    ];
    for (const [turn, chunks] of [{ cHRM }, { cICP: [12, 13, 0, 1] }].entries()) {
      for (const [type, target, options] of someOf(ways, 2, turn)) {
        expectColour(shown(await converted(png([184, 63, 57], chunks, type), target, options)), expected, 3);
      }
    }
  });

  test("in Apple's CgBI format is refused by name", async () => {
    const chunks = readChunks(readFileSync(png([1, 2, 3], {})));
    const input = fileOf("in.png", writeChunks([{ type: "CgBI", data: words(0x50002006) }, ...chunks]));
    const error = await failure(convert(input, "jpg"));
    expect(error.message).toContain("CgBI");
  });
});

describe.each(["avif", "heic"])("%s", (format) => {
  function tagged(colour, primaries, transfer, type = "PNG48") {
    const path = newPath(`in.${format}`);
    if (format === "avif") {
      const depth = type === "PNG48" ? "10" : "8";
      tool(
        "avifenc",
        "-s",
        "10",
        "--min",
        "0",
        "--max",
        "4",
        "-d",
        depth,
        "--cicp",
        `${primaries}/${transfer}/6`,
        png(colour, {}, type),
        path,
      );
      return path;
    }
    // Older versions of heif-enc write no nclx box, so one is written over the box of a profile.
    const profile = deflateSync(profileOf({ primaries: SRGB, transfer: "srgb" }, "rgb"));
    tool(
      "heif-enc",
      "-q",
      "95",
      "-o",
      path,
      png(colour, { iCCP: Buffer.concat([Buffer.from("p\0\0"), profile]) }, type),
    );
    const file = readFileSync(path);
    const nclx = Buffer.concat([Buffer.from("colrnclx"), Buffer.from([0, primaries, 0, transfer, 0, 6, 0x80])]);
    for (const kind of ["colrnclx", "colrprof"]) if (file.includes(kind)) file.set(nclx, file.indexOf(kind));
    return fileOf("in.heic", file);
  }

  test.each([
    ["Display P3", 12, "PNG24"],
    ["BT.2020", 9, "PNG48"],
  ])("in %s has the right colours", async (_, primaries, type) => {
    const input = tagged([170, 90, 70], primaries, 13, type);
    const expected = byZscale([170, 90, 70], primaries, 13);
    for (const target of someOf(["jpg", "png", "pdf"], 2, primaries + Number(format === "heic"))) {
      const result = await convert(input, target);
      expectColour(shown(result.output), expected, 4);
      expect(result.warnings).toEqual([]);
    }
  });

  test("in PQ keeps its midtones, and warns", async () => {
    const result = await convert(tagged([120, 100, 90], 9, 16), "jpg");
    expectColour(shown(result.output), byZscale([120, 100, 90], 9, 16), 5);
    expect(result.warnings).toEqual(["hdr_tone_mapped"]);
  });

  test("in HLG shows the grey card of BT.2408 at 26 of 203 nits, and keeps highlights apart", async () => {
    const greyOf = async (level) => shown(await converted(tagged([level, level, level], 9, 18), "jpg"));
    expectColour(await greyOf(97), [100, 100, 100], 4);
    expect((await greyOf(250))[0]).toBeGreaterThan((await greyOf(200))[0] + 5);
  });

  test("with altered boxes never trips their reader", () => {
    const file = readFileSync(tagged([1, 2, 3], 12, 13));
    expect(readPictureProperties(readerOf(file)).codes).toEqual({ primaries: 12, transfer: 13 });
    const alter = (at, byte) => void readPictureProperties(readerOf(Buffer.from(file).fill(byte, at, at + 1)));
    fc.assert(fc.property(fc.nat(file.length - 1), fc.nat(255), alter), { seed: 1, numRuns: 2000 });
  });
});

test("an unknown colour space is warned of", async () => {
  expect((await convert(png([1, 2, 3], { cICP: [10, 9, 0, 1] }), "jpg")).warnings).toEqual(["color_approximate"]);
});
