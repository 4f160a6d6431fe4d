import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { engineRig } from "../support/converter";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import {
  convert,
  cut,
  expectQuadrants,
  failure,
  fileOf,
  imageRig,
  magick,
  newPath,
  QUADRANTS,
  resaved,
  TEXTURE,
} from "./rig";

describe("damaged input fails as corrupt_input", () => {
  const twoFrames = [TEXTURE, "(", "+clone", "-flop", ")"];
  const apng = () => {
    const path = newPath("in.png");
    tool("ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=64x48:d=1:r=5", "-f", "apng", path);
    return path;
  };

  test.each([
    ...["png", "jpg", "webp", "gif", "tiff", "avif", "heic", "bmp", "ico"].map((format) => [
      format,
      () => magick(`in.${format}`, TEXTURE),
    ]),
    ["progressive jpg", () => magick("in.jpg", TEXTURE, "-interlace", "Plane")],
    ["run-length bmp", () => magick("BMP3:in.bmp", TEXTURE, "-colors", "200", "-compress", "RLE")],
    ["animated gif", () => magick("in.gif", ...twoFrames)],
    ["animated webp", () => resaved(`${magick("in.gif", ...twoFrames)}[n=-1]`, "in.webp")],
    ["animated png", apng],
    ["tiff of two pages", () => magick("in.tiff", ...twoFrames)],
    ["svg", () => inputPath("logo.svg")],
  ])("a cut-off %s", async (_, make) => {
    const whole = make();
    for (const share of [0, 0.02, 0.6, 0.9]) {
      for (const target of ["webp", "pdf"]) {
        const error = await failure(convert(cut(whole, share), target));
        expect([share, target, error.code]).toEqual([share, target, "corrupt_input"]);
        expect(error.message).not.toMatch(/\/\w+\/|vips|lib[a-z]+|[a-z]load|2vips|glib|heif:|_/i);
      }
    }
  });

  test.each(["png", "pdf"])("a JPEG that ends properly but lacks half its data, to %s", async (target) => {
    const half = readFileSync(cut(magick("in.jpg", TEXTURE), 0.5));
    const input = fileOf("in.jpg", Buffer.concat([half, Buffer.from([0xff, 0xd9])]));
    expect((await failure(convert(input, target))).code).toBe("corrupt_input");
  });
});

describe("limits", () => {
  const expectLimit = async (promise, message) => {
    expect(await failure(promise)).toMatchObject({ code: "limit_exceeded", message: expect.stringMatching(message) });
  };

  test("too many pixels, in or out", async () => {
    await expectLimit(convert(inputPath("400-megapixels.png"), "jpg", { width: 10 }), /image has 400 megapixels/);
    await expectLimit(convert(QUADRANTS, "png", { width: 30000 }), /result has 450 megapixels/);
    const vast = fileOf("in.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="30000" height="30000"/>');
    await expectLimit(convert(vast, "png"), /900 megapixels/);
    await convert(vast, "png", { width: 10 });
  });

  test("every frame and page counts", async () => {
    const small = await imageRig({ max_megapixels: 0.02 });
    await small.convert(QUADRANTS, "png");
    await expectLimit(small.convert(magick("in.gif", QUADRANTS, QUADRANTS, QUADRANTS), "gif"), /in 3 frames/);
    await expectLimit(small.convert(magick("in.tiff", QUADRANTS, QUADRANTS, QUADRANTS), "pdf"), /in 3 pages/);
    await expectLimit(small.convert(inputPath("animated.gif"), "gif", { options: { width: 150 } }), /result.*3 frames/);
  });

  test("a panorama too long for its target", async () => {
    const panorama = newPath("in.png");
    tool("vips", "black", panorama, "17000", "8");
    await expectLimit(convert(panorama, "webp"), /17000x8.*webp holds at most 16383/);
    await convert(panorama, "webp", { width: 16383 });
  });
});

test("a worker killed in the middle of a job fails that job alone", async () => {
  const children = [];
  const rig = await engineRig({
    onStart: ({ command }, child) => command.includes("image-worker") && children.push(child),
  });
  const doomed = failure(
    rig.convert(TEXTURE, "avif", { options: { width: 8000 }, onProgress: () => children[0].kill() }),
  );
  const neighbour = rig.convert(QUADRANTS, "png");
  expect((await doomed).code).toBe("engine_failed");
  expectQuadrants((await neighbour).output);
  expectQuadrants((await rig.convert(QUADRANTS, "jpg")).output);
  expect(children).toHaveLength(2);
});
