import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { inputPath } from "../support/folders";
import { someOf } from "../support/thorough";
import { tool } from "../support/tools";
import {
  BLUE,
  convert,
  converted,
  differentPixels,
  expectColour,
  expectQuadrants,
  fileOf,
  identify,
  LIME,
  LOSSLESS,
  look,
  magick,
  newPath,
  pdfPage,
  QUADRANTS,
  RED,
  TEXTURE,
  WHITE,
} from "./rig";

describe("an animation", () => {
  const frame = (colour, delay) => [
    "(",
    "-size",
    "40x20",
    `xc:${colour}`,
    "-fill",
    "white",
    "-draw",
    "rectangle 0,0 19,9",
    "-set",
    "delay",
    delay,
    ")",
  ];
  const gif = magick(
    "in.gif",
    "-loop",
    "3",
    ...frame("red", "10"),
    ...frame("lime", "20"),
    ...frame("blue", "50"),
    "-layers",
    "optimize",
  );
  const apng = newPath("in.png");
  tool(
    "ffmpeg",
    "-v",
    "error",
    "-i",
    gif,
    "-fps_mode",
    "passthrough",
    "-pix_fmt",
    "rgba",
    "-plays",
    "3",
    "-final_delay",
    "0.5",
    "-f",
    "apng",
    apng,
  );
  const webp = newPath("in.webp");
  tool("vips", "copy", `${gif}[n=-1]`, `${webp}[lossless]`);
  const timing = (path) => ["delay", "loop"].map((field) => tool("vipsheader", "-f", field, path));
  const frameOf = (path, index) => {
    const still = newPath("frame.png");
    tool("vips", "copy", `${path}[page=${index}]`, still);
    return look(still);
  };

  describe.each([
    ["gif", gif, 0],
    ["apng", apng, 1],
    ["webp", webp, 2],
  ])("from %s", (_, input, turn) => {
    const ways = [
      ["webp", {}, "40x20", [0.25, 0.25]],
      ["gif", { flip: true }, "40x20", [0.25, 0.75]],
      ["gif", { rotate: 90, width: 10 }, "10x20", [0.75, 0.25]],
    ];

    test.each(someOf(ways, 2, turn))(
      "keeps order, delays and loops in %s with %j",
      async (target, options, size, corner) => {
        const { output, warnings } = await convert(input, target, options, LOSSLESS);
        expect([warnings, timing(output)]).toEqual([[], ["100 200 500", "3"]]);
        for (const [index, colour] of [RED, LIME, BLUE].entries()) {
          const shown = frameOf(output, index);
          expect(shown.size).toBe(size);
          expectColour(shown.at(...corner), WHITE, 30);
          expectColour(shown.at(1 - corner[0], corner[1] < 0.5 ? 0.99 : 0), colour);
        }
      },
    );

    test("gives its first frame, and a warning, in png", async () => {
      const { output, warnings } = await convert(input, "png");
      expect(warnings).toEqual(["frames_dropped"]);
      expectQuadrants(output, "40x20", WHITE, RED);
    });
  });

  test.each([{}, { width: 20 }])("turns grey with %j", async (options) => {
    const output = await converted(gif, "gif", { ...options, grayscale: true });
    expectColour(frameOf(output, 1).at(0.9, 0.9), [220, 220, 220], 4);
  });
});

describe("pages", () => {
  const pages = magick(
    "in.tiff",
    "-units",
    "PixelsPerInch",
    "-density",
    "144",
    QUADRANTS,
    "(",
    TEXTURE,
    "-resize",
    "36x72!",
    ")",
    "-depth",
    "8",
  );
  const pageSizes = (pdf) =>
    [...tool("pdfinfo", "-l", "99", pdf).matchAll(/size: +([\d.]+) x ([\d.]+)/g)].map(
      ([, w, h]) => `${Math.round(w)}x${Math.round(h)}`,
    );

  test("of different sizes stay in tiff", async () => {
    const { output, warnings } = await convert(pages, "tiff", { rotate: 90 });
    expect([warnings, identify(output, "%wx%h ")]).toEqual([[], "64x128 72x36"]);
    expect(differentPixels(`${output}[1]`, magick("turned.png", `${pages}[1]`, "-rotate", "90"))).toBe("0");
  });

  test("each reach the pdf at their size on paper", async () => {
    const output = await converted(pages, "pdf", {}, LOSSLESS);
    tool("qpdf", "--check", output);
    expect(pageSizes(output)).toEqual(["64x32", "18x36"]);
    const stem = newPath("image");
    tool("pdfimages", "-png", output, stem);
    expect(differentPixels(`${stem}-001.png`, `${pages}[1]`)).toBe("0");
  });

  test("that are dropped are reported", async () => {
    const { output, warnings } = await convert(inputPath("two-pages.tiff"), "png");
    expect(warnings).toEqual(["pages_dropped"]);
    expectQuadrants(output, "40x20", RED, RED);
  });

  test("are not confused with the levels of a pyramid", async () => {
    const pyramid = newPath("in.tiff");
    tool("vips", "copy", QUADRANTS, `${pyramid}[pyramid,tile,tile-width=32,tile-height=32]`);
    expect((await convert(pyramid, "png")).warnings).toEqual([]);
  });

  test("of a fax stay one bit deep, and keep their shape", async () => {
    const fax = magick(
      "in.tiff",
      TEXTURE,
      "-resize",
      "204x98!",
      "-monochrome",
      "(",
      "+clone",
      "-flop",
      ")",
      "-units",
      "PixelsPerInch",
      "-density",
      "204x98",
      "-compress",
      "Group4",
    );
    const output = await converted(fax, "tiff");
    expect(identify(output, "%z %C,")).toBe("1 Group4,1 Group4,");
    expect(differentPixels(`${fax}[1]`, `${output}[1]`)).toBe("0");
    expect(pageSizes(await converted(fax, "pdf"))).toEqual(["72x72", "72x72"]);
  });

  test("follow dpi, and a photo without a real one fits A4", async () => {
    expect(pageSizes(await converted(QUADRANTS, "pdf", { dpi: 32 }))).toEqual(["288x144"]);
    expect(pageSizes(await converted(QUADRANTS, "pdf", { width: 2000 }))).toEqual(["842x421"]);
    expectColour(look(pdfPage(await converted(inputPath("transparent.png"), "pdf"))).at(0.9, 0.5), WHITE);
  });

  test.each(["None", "Plane"])("hold a JPEG (interlace %s) unchanged, without what follows it", async (interlace) => {
    const jpeg = magick("in.jpg", TEXTURE, "-strip", "-interlace", interlace);
    const input = fileOf("in.jpg", Buffer.concat([readFileSync(jpeg), Buffer.from("appended video")]));
    const stem = newPath("image");
    tool("pdfimages", "-j", await converted(input, "pdf"), stem);
    expect(readFileSync(`${stem}-000.jpg`)).toEqual(readFileSync(jpeg));
  });
});
