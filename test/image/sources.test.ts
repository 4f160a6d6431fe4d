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
  LIME,
  look,
  magick,
  QUADRANTS,
  RED,
  TEXTURE,
} from "./rig";

describe("HEIC", () => {
  test("is read", async () => expectQuadrants(await converted(inputPath("photo.heic"), "jpg")));

  test("keeps its alpha, at an odd size", async () => {
    const input = fileOf("in.heic", "");
    tool("vips", "copy", magick("PNG32:in.png", inputPath("transparent.png"), "-resize", "131x67!"), input);
    const picture = look(await converted(input, "png"));
    expect([picture.size, picture.at(0.1, 0.5)[3] > 250, picture.at(0.9, 0.5)[3] < 5]).toEqual(["131x67", true, true]);
  });

  test("of 10 bits keeps its depth in png", async () => {
    const input = fileOf("in.heic", "");
    tool("vips", "copy", magick("PNG48:in.png", QUADRANTS), `${input}[bitdepth=10]`);
    const output = await converted(input, "png");
    expect(identify(output, "%z")).toBe("16");
    expectQuadrants(output);
    expectQuadrants(await converted(input, "jpg"));
  });

  test("with several pictures gives the primary one", async () => {
    const { output, warnings } = await convert(magick("in.heic", QUADRANTS, "(", "+clone", "-flop", ")"), "png");
    expect(warnings).toEqual(["pages_dropped"]);
    expectQuadrants(output);
  });
});

test.each([
  ["1-bit", "BMP3", ["-monochrome"]],
  ["4-bit", "BMP3", ["-colors", "16", "-compress", "None"]],
  ["8-bit", "BMP3", ["-colors", "200", "-compress", "None"]],
  ["run-length", "BMP3", ["-colors", "200", "-compress", "RLE"]],
  ["5-6-5", "BMP", ["-define", "bmp:subtype=RGB565"]],
  ["5-5-5", "BMP", ["-define", "bmp:subtype=RGB555"]],
  ["24-bit", "BMP3", []],
  ["32-bit", "BMP", ["-alpha", "set", "-channel", "A", "-evaluate", "set", "60%"]],
  ["OS/2", "BMP2", []],
  ["OS/2 palette", "BMP2", ["-colors", "16"]],
])("a %s BMP is read", async (_, format, args) => {
  const input = magick(`${format}:in.bmp`, TEXTURE, "-resize", "37x21!", ...args);
  expect(differentPixels(input, await converted(input, "png"), "-fuzz", "2%")).toBe("0");
});

describe("ICO", () => {
  test("gives its largest icon, be it a bitmap or a PNG", async () => {
    for (const sizes of ["16,48,32", "16,256,32"]) {
      const input = magick("in.ico", QUADRANTS, "-resize", "256x256!", "-define", `icon:auto-resize=${sizes}`);
      const side = sizes.split(",")[1];
      expectQuadrants(await converted(input, "png"), `${side}x${side}`);
    }
  });

  test("takes a palette icon's transparency from its mask", async () => {
    const input = magick(
      "in.ico",
      inputPath("transparent.png"),
      "-sample",
      "32x32!",
      "-colors",
      "4",
      "-type",
      "PaletteAlpha",
    );
    expect(readFileSync(input).readUInt16LE(12)).toBeLessThanOrEqual(8);
    const picture = look(await converted(input, "png"));
    expect([picture.at(0.1, 0.5)[3], picture.at(0.9, 0.5)[3]]).toEqual([255, 0]);
  });
});

describe("SVG", () => {
  const svg = (body) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 8">${body}</svg>`;
  const HALVES = svg('<rect width="8" height="8" fill="red"/><rect x="8" width="8" height="8" fill="lime"/>');

  test("is drawn at the size asked for, not enlarged", async () => {
    const input = fileOf("in.svg", HALVES);
    const wide = look(await converted(input, "png", { width: 800 }));
    expect([wide.size, wide.at(0.497, 0.5), wide.at(0.503, 0.5)]).toEqual(["800x400", [...RED, 255], [...LIME, 255]]);
    const turned = look(await converted(input, "png", { rotate: 90, width: 400, height: 400, fit: "cover" }));
    expect([turned.at(0.5, 0.495), turned.at(0.5, 0.505)]).toEqual([
      [...RED, 255],
      [...LIME, 255],
    ]);
  });

  test("shows its text", async () => {
    const output = await converted(fileOf("in.svg", svg('<text y="7" font-size="8">Hi</text>')), "jpg", { width: 160 });
    expect(Number(identify(output, "%[fx:mean]"))).toBeWithin(0.8, 0.97);
  });

  test.each([
    ["UTF-16", Buffer.from(`\ufeff<?xml version="1.0" encoding="UTF-16"?>${HALVES}`, "utf16le")],
    [
      "Latin-1",
      Buffer.from(
        `<?xml version="1.0" encoding="ISO-8859-1"?>${HALVES.replace("<rect", "<title>é</title><rect")}`,
        "latin1",
      ),
    ],
    ["a long preamble", `\n<?xml version="1.0"?><!-- ${"licence ".repeat(2000)} -->${HALVES}`],
  ])("is read with %s", async (_, bytes) => {
    expectQuadrants(await converted(fileOf("in.svg", bytes), "png"), "16x8");
  });

  test("shows an embedded picture, but reads no other file or address", async () => {
    const draw = (href) =>
      convert(fileOf("in.svg", svg(`<image width="16" height="8" href="${href}"/>`)), "png", { width: 128 });
    const embedded = await draw(`data:image/png;base64,${readFileSync(QUADRANTS, "base64")}`);
    expectColour(look(embedded.output).at(0.25, 0.25), RED);
    expect(embedded.warnings).toEqual([]);

    let requests = 0;
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: () => new Response(Bun.file(QUADRANTS), { headers: { n: `${++requests}` } }),
    });
    // Run from source, the worker can see the checkout, and so this file.
    for (const href of [QUADRANTS, `file://${QUADRANTS}`, `${server.url}a.png`]) {
      const { output, warnings } = await draw(href);
      expect([look(output).at(0.25, 0.25)[3], warnings, requests]).toEqual([0, ["links_ignored"], 0]);
    }
  });
});

test("a phone's odd JPEG header is accepted", async () => {
  expect(look(await converted(inputPath("odd-scan-header.jpg"), "png")).size).toBe("128x96");
});
