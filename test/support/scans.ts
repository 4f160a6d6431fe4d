import sharp from "sharp";
import { saved } from "./pdf";
import { writeRaw } from "./pictures";
import { tool } from "./tools";

export const SCAN = { width: 288, height: 144, dpi: 200, left: 24, firstBaseline: 36, leading: 22 };

/** Lines of 14-point text, in a drawing that is measured in points. */
export function drawingOf(lines, { font = "Liberation Sans", skew = 0, behind = "" } = {}) {
  const { width, height, left, firstBaseline, leading } = SCAN;
  const texts = lines.map((line, at) => `<text x="${left}" y="${firstBaseline + at * leading}">${line}</text>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <rect width="100%" height="100%" fill="white"/>${behind}
    <g font-family="${font}" font-size="14" transform="rotate(${skew} ${left} ${firstBaseline})">${texts.join("")}</g></svg>`;
}

/** A JPEG of a small page, as a scanner would give it. `turn` is how it lay, in degrees clockwise. */
export async function scanOf(lines, { turn = 0, ...look } = {}) {
  const drawn = await sharp(Buffer.from(drawingOf(lines, look)), { density: SCAN.dpi }).toBuffer();
  const scan = sharp(drawn).rotate(turn).toColourspace("b-w").withDensity(SCAN.dpi);
  return new Uint8Array(await scan.jpeg({ quality: 85 }).toBuffer());
}

/** A picture in any format that shows the word "Quarterly". */
export async function pictureWithWord(format) {
  if (format === "svg") return saved(drawingOf(["Quarterly"]), "word.svg");
  const png = saved("", "drawn.png");
  tool("convert", saved(await scanOf(["Quarterly"]), "scan.jpg"), "-crop", "256x128+40+20", "+repage", `PNG24:${png}`);
  const path = saved("", `word.${format}`);
  if (format === "heic") tool("heif-enc", "-q", "80", png, "-o", path);
  else if (format === "avif") await sharp(png).avif({ effort: 0 }).toFile(path);
  else if (format === "jxl") tool("cjxl", png, path);
  // ImageMagick 6 writes a Targa upside down.
  else if (format === "tga") tool("ffmpeg", "-v", "error", "-y", "-i", png, path);
  else if (format === "dng") writeRaw(path, png);
  else tool("convert", png, path);
  return path;
}
