import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { checkFrames, checkSize, checkTiffPages } from "../../src/engines/sharp/check";
import { longs, writeDirectory } from "../../src/engines/sharp/codecs/tiff";
import { tool } from "../support/tools";
import {
  convert,
  converted,
  expectColour,
  expectQuadrants,
  failure,
  fileOf,
  look,
  magick,
  newPath,
  pdfPage,
  QUADRANTS,
} from "./rig";

const FLOAT = ["-define", "quantum:format=floating-point", "-compress", "zip", "-define", "tiff:predictor=1"];

/** A TIFF of one strip, which starts at byte 8. */
function tiffOf(strip, tags) {
  const entries = Object.entries({ ...tags, 273: 8, 279: strip.length });
  const directory = new Map(entries.map(([tag, value]) => [Number(tag), longs([value].flat())]));
  const end = 8 + strip.length;
  return fileOf(
    "in.tiff",
    Buffer.concat([Buffer.from("II*\0"), longs([end]).bytes, strip, writeDirectory(directory, end)]),
  );
}

function copied(path, ...args) {
  const output = newPath("in.tiff");
  tool("tiffcp", ...args, path, output);
  return output;
}

describe("a TIFF", () => {
  const colour = (...args) => magick("in.tiff", "-size", "33x20", "xc:rgb(200,50,90)", "-type", "TrueColor", ...args);

  test.each([
    ["16-bit float", () => colour(...FLOAT, "-depth", "16")],
    ["32-bit float", () => colour(...FLOAT, "-depth", "32")],
    ["64-bit float", () => colour(...FLOAT, "-depth", "64")],
    ["float with alpha", () => colour(...FLOAT, "-depth", "32", "-type", "TrueColorAlpha")],
    ["32-bit", () => colour("-depth", "32")],
    ["12-bit", () => colour("-depth", "12", "-compress", "none")],
    ["10-bit LZW", () => colour("-depth", "10", "-compress", "lzw")],
    ["LZMA", () => copied(colour("-depth", "8"), "-c", "lzma")],
    ["ZSTD", () => copied(colour("-depth", "16"), "-c", "zstd")],
    ["planar tiles", () => copied(colour("-depth", "8"), "-p", "separate", "-t", "-w", "16", "-l", "16")],
  ])("of the kind %s is converted", async (_, make) => {
    const input = make();
    const result = await convert(input, "png");
    expectColour(look(result.output).at(0.9, 0.9), [200, 50, 90, 255], 1);
    expect(result.warnings).toEqual([]);
    expectColour(look(pdfPage(await converted(input, "pdf"))).at(0.5, 0.5), [200, 50, 90], 4);
  });

  test("with old-style JPEG is converted", async () => {
    const jpeg = readFileSync(magick("in.jpg", QUADRANTS, "-type", "TrueColor", "-sampling-factor", "2x2"));
    const tags = { 256: 128, 257: 64, 258: [8, 8, 8], 259: 6, 262: 6, 277: 3, 278: 64, 513: 8, 514: jpeg.length };
    expectQuadrants(await converted(tiffOf(jpeg, tags), "png"));
  });

  test.each([
    ["signed", new Int16Array([-1000, 0, 1000, 3000]), 2],
    ["float", new Float32Array([100, 200, 300, 500]), 3],
  ])("of %s measurements is shown from its lowest to its highest", async (_, values, format) => {
    const tags = { 256: 4, 257: 1, 258: values.BYTES_PER_ELEMENT * 8, 262: 1, 339: format };
    const result = await convert(tiffOf(Buffer.from(values.buffer), tags), "png");
    const { at } = look(result.output);
    expectColour(
      [0, 0.25, 0.5, 0.75].map((x) => at(x, 0)[0]),
      [0, 64, 128, 255],
      1,
    );
    expect(result.warnings).toEqual(["color_approximate"]);
  });

  test("that is valid but cannot be read is not called damaged", async () => {
    const inputs = [
      colour("-colorspace", "CMYK", "-type", "ColorSeparation", "-depth", "12"),
      colour("-depth", "24"),
      colour("-depth", "6"),
      copied(colour(), "-8", "-c", "zstd"),
    ];
    for (const input of inputs)
      expect(await failure(convert(input, "png"))).toMatchObject({ code: "unsupported_input" });
  });
});

describe("oblong pixels", () => {
  const squashed = (name) =>
    magick(name, QUADRANTS, "-scale", "128x32!", "-units", "PixelsPerInch", "-density", "200x100");

  test.each(["tiff", "png", "jpg", "bmp"])("of a %s become square", async (format) => {
    const input = squashed(`in.${format}`);
    expectQuadrants(await converted(input, "png"));
    expect(look(await converted(input, "jpg", { rotate: 90, width: 32 })).size).toBe("32x64");
    expect(look(await converted(input, "tiff", { dpi: 300 })).size).toBe("128x64");
    expect(tool("pdfinfo", await converted(input, "pdf"))).toMatch(/size: +46.08 x 23.04/);
  });

  test.each(["gif", "jpg"])("of a %s that ffmpeg wrote become square", async (format) => {
    const input = newPath(`in.${format}`);
    const frames = format === "gif" ? "3" : "1";
    tool("ffmpeg", "-f", "lavfi", "-i", "testsrc=s=64x64", "-vf", "setsar=2", "-frames:v", frames, input);
    const result = await convert(input, "gif");
    expect(look(result.output).size).toBe("128x64");
    expect(result.warnings).toEqual([]);
  });

  test.each([
    ["2", ["layout_approximate"]],
    ["1", []],
    ["0", []],
  ])("of a PNG in which ffmpeg wrote the ratio %s stay as they are", async (ratio, warnings) => {
    const input = newPath("in.png");
    tool("ffmpeg", "-f", "lavfi", "-i", "testsrc=s=64x64", "-vf", `setsar=${ratio}`, "-frames:v", "1", input);
    const result = await convert(input, "jpg");
    expect(look(result.output).size).toBe("64x64");
    expect(result.warnings).toEqual(warnings);
  });

  test("of an AVIF become square", async () => {
    const input = newPath("in.avif");
    tool("avifenc", "--pasp", "2,1", magick("in.png", QUADRANTS, "-scale", "64x64!"), input);
    expectQuadrants(await converted(input, "png"));
  });
});

describe("an SVG", () => {
  const svg = (body) =>
    fileOf("in.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="80">${body}</svg>`);
  const rect = (attributes = "") => `<rect width="200" height="80" ${attributes}/>`;
  const html = (text) =>
    `<foreignObject width="200" height="80"><div xmlns="http://www.w3.org/1999/xhtml">${text}</div></foreignObject>`;
  const hasInk = (path) => look(path).data.some((sample) => sample < 100);

  test.each([
    ["in a sheet", `<style>:root{--a:#2060e0} svg &gt; rect{fill:var(--a)}</style>${rect()}`],
    ["nested", `<style><![CDATA[svg{--g:96;--a:rgb(32,var(--g),224)}]]></style>${rect('fill="var(--a)"')}`],
    ["with fallbacks", rect('style="fill:var(--x, var(--y, #2060e0))"')],
    ["inherited", `<g style="--a:red"><g style="--a:#2060e0">${rect('fill="var(--a)"')}</g></g>`],
    ["by specificity", `<style>#r{--a:#2060e0} rect{--a:red;fill:var(--a)}</style>${rect('id="r"')}`],
    ["overruled", `<style>.c{fill:#2060e0} rect{fill:var(--a,red)}</style>${rect('class="c"')}`],
    ["in a circle", rect('style="--a:var(--b);--b:var(--a);fill:var(--a,#2060e0)"')],
    ["undefined", `<g fill="#2060e0">${rect('style="fill:var(--a)"')}</g>`],
    ["through use", `<symbol id="s">${rect('fill="var(--a,red)"')}</symbol><use href="#s" style="--a:#2060e0"/>`],
  ])("has its variables resolved: %s", async (_, body) => {
    expectColour(look(await converted(svg(body), "png")).at(0.5, 0.5), [32, 96, 224, 255], 0);
  });

  test.each([
    ["foreignObject", html("Fish &amp; chips")],
    ["flowRoot", `<flowRoot><flowRegion>${rect()}</flowRegion><flowPara>Fish</flowPara></flowRoot>`],
  ])("has the text of a %s drawn", async (name, body) => {
    const result = await convert(svg(body), "jpg");
    expect(hasInk(result.output)).toBe(true);
    expect(result.warnings).toEqual(["layout_approximate"]);
    expect(result.messages.join()).toContain(name);
  });

  test("keeps hidden HTML hidden", async () => {
    expect(hasInk(await converted(svg(html('<p style="display:none">Secret</p>')), "jpg"))).toBe(false);
  });

  test("names text on a path, which is not drawn", async () => {
    const body = '<path id="p" d="M10 50H190" fill="none"/><text><textPath href="#p">Curved</textPath></text>';
    const result = await convert(svg(body), "jpg");
    expect(hasInk(result.output)).toBe(false);
    expect(result.warnings).toEqual(["content_missing"]);
    expect(result.messages.join()).toContain("textPath");
  });

  test.each(["png", "jpg", "pdf"])("that comes out blank in %s is warned of", async (target) => {
    expect((await convert(svg(rect('x="900"')), target)).warnings).toEqual(["content_missing"]);
    expect((await convert(svg(rect()), target)).warnings).toEqual([]);
    expect((await convert(svg(""), target)).warnings).toEqual([]);
  });
});

test("a result that falls short of its plan is warned of", async () => {
  const messages = [];
  const warn = (_, message) => messages.push(message);
  const size = { width: 128, height: 64 };
  checkSize({ width: 128, height: 60 }, size, { warn });
  checkTiffPages(2, { warn, output: magick("out.tiff", QUADRANTS) });
  await checkFrames([10, 10], size, { warn, output: magick("out.gif", QUADRANTS) });
  expect(messages).toEqual([
    "The result has 128x60 pixels instead of 128x64.",
    "The result has only 1 of 2 pages.",
    "The result has only 1 of 2 frames.",
  ]);
});

test.each([
  ['fill="oklch(0.7 0.2 50)"', ["color_approximate"]],
  ['style="clip-path: circle(40%)"', ["layout_approximate"]],
  ['fill="hsl(20, 100%, 50%)"', []],
])("an SVG shape with %s gives the warnings %j", async (attribute, warnings) => {
  const shape = `<rect width="20" height="20" ${attribute}/>`;
  const input = fileOf("in.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30">${shape}</svg>`);
  expect((await convert(input, "png")).warnings).toEqual(warnings);
});

test.each(["8", "16"])("a CMYK TIFF of %s bits stays half transparent", async (depth) => {
  const input = magick("in.tiff", "-size", "8x4", "xc:rgba(255,0,0,0.5)", "-colorspace", "CMYK", "-depth", depth);
  const [red, green, , alpha] = look(await converted(input, "png")).at(0.5, 0.5);
  expect(red - green).toBeGreaterThan(150);
  expect(Math.abs(alpha - 128)).toBeLessThan(3);
});
