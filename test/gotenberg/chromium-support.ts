import { writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";

export function saved(bytes, name = "result.pdf") {
  const path = join(tempDir("chromium"), name);
  writeFileSync(path, bytes);
  return path;
}

/** The text of each page. */
export const pagesOf = (pdf) =>
  Bun.spawnSync(["pdftotext", "-layout", pdf, "-"])
    .stdout.toString()
    .split("\f")
    .slice(0, -1)
    .map((page) => page.replace(/\s+/g, " ").trim());

/** The first page's size, in whole points. */
export const sizeOf = (pdf) => /Page size: +([\d.]+) x ([\d.]+)/.exec(tool("pdfinfo", pdf)).slice(1).map(Math.round);

/** Where a word starts, in whole points from the top left. */
export function placeOf(pdf, word) {
  const box = new RegExp(`xMin="-?([\\d.]+)" yMin="-?([\\d.]+)".*>${word}<`).exec(tool("pdftotext", "-bbox", pdf, "-"));
  return box.slice(1).map(Math.round);
}

export async function pixelOf(picture, left, top) {
  return [...(await sharp(picture).ensureAlpha().extract({ left, top, width: 1, height: 1 }).raw().toBuffer())];
}

export function firstPagePicture(pdf) {
  tool("pdftoppm", "-png", "-r", "72", "-singlefile", pdf, pdf);
  return `${pdf}.png`;
}
