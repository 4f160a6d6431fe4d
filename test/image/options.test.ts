import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import sharp from "sharp";
import { inputPath } from "../support/folders";
import {
  convert,
  converted,
  differentPixels,
  expectColour,
  failure,
  identify,
  LIME,
  look,
  magick,
  newPath,
  QUADRANTS,
  TEXTURE,
} from "./rig";

const sizeOf = async (...args) => identify(await converted(...args), "%wx%h ").trim();

test.each([
  [{ width: 1000 }, "128x64"],
  [{ width: 64 }, "64x32"],
  [{ width: 200, height: 200, fit: "cover" }, "64x64"],
  [{ width: 200, height: 200, fit: "contain" }, "200x200"],
  [{ width: 200, height: 20, fit: "fill" }, "128x20"],
])("without enlarging, %j gives %s", async (options, size) => {
  expect(await sizeOf(QUADRANTS, "png", { ...options, enlarge: false })).toBe(size);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])("crop counts in the upright picture, at orientation %d", async (orientation) => {
  const stored = newPath("a.tiff");
  await sharp(TEXTURE).resize(60, 40).withMetadata({ orientation }).tiff({ compression: "none" }).toFile(stored);
  const expected = magick("a.png", stored, "-auto-orient", "+repage", "-crop", "20x12+3+7", "+repage", "-rotate", "90");
  const output = await converted(stored, "png", { crop: "3,7,20,12", rotate: 90 });
  expect(differentPixels(expected, output, "-fuzz", "1%")).toBe("0");
});

test("crop comes before resizing, reaches every frame and icon, and ends at the picture's edge", async () => {
  const part = look(await converted(QUADRANTS, "png", { crop: "500x32+64+0", width: 10, height: 10, fit: "cover" }));
  expect(part.size).toBe("10x10");
  expectColour(part.at(0, 0.9), LIME);
  expect(await sizeOf(inputPath("animated.gif"), "gif", { crop: "1,1,8,6" })).toBe("8x6 8x6 8x6");
  expect(await sizeOf(QUADRANTS, "ico", { crop: "64,0,32,32" })).toBe("16x16 32x32");
  for (const crop of ["128,0,5,5", "0,0,0,5"]) {
    expect((await failure(convert(QUADRANTS, "png", { crop }))).code).toBe("invalid_value");
  }
});

test("progressive and palette change how the picture is stored", async () => {
  expect(identify(await converted(QUADRANTS, "jpg", { progressive: true }), "%[interlace]")).toBe("JPEG");
  const output = await converted(TEXTURE, "png", { width: 100, palette: true, progressive: true });
  expect(identify(output, "%[interlace] %[png:IHDR.color-type-orig]")).toBe("PNG 3");
});

test("max_kb finds the best quality that fits, and says when none does", async () => {
  const fitted = await convert(TEXTURE, "jpg", { width: 400, max_kb: 6 });
  const better = await converted(TEXTURE, "jpg", { width: 400, quality: Number(identify(fitted.output, "%Q")) + 1 });
  expect([fitted.output, better].map((path) => statSync(path).size <= 6 * 1024)).toEqual([true, false]);
  expect(fitted.warnings).toEqual([]);
  expect(identify(await converted(QUADRANTS, "jpg", { max_kb: 500 }), "%Q")).toBe("82");
  for (const target of ["jpg", "png"]) {
    const { warnings } = await convert(TEXTURE, target, { width: 600, max_kb: 1 });
    expect(warnings).toEqual(["size_not_reached"]);
  }
});
