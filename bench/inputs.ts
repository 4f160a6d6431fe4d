import { mkdirSync, writeFileSync } from "node:fs";
import { strToU8, zipSync } from "fflate";
import { PDFDocument, rgb, StandardFonts } from "pdf-lib";
import sharp from "sharp";
import { command } from "./measure";

function randomFrom(seed: number): () => number {
  let state = seed * 2_654_435_761 + 1;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Made-up words, of which a few are common and most are rare, so that they compress as prose does. */
function prose(seed: number): (words: number) => string {
  const random = randomFrom(seed);
  const letter = (): string => "etaoinshrdlucmfwypvbgk"[Math.floor(random() ** 1.6 * 22)] ?? "";
  const vocabulary = Array.from({ length: 8000 }, () => Array.from({ length: 2 + random() * 7 }, letter).join(""));
  return (length) => Array.from({ length }, () => vocabulary[Math.floor(random() ** 3 * 8000)]).join(" ");
}

/** Soft shapes with a little grain, like a photo. The path's extension gives the format. */
export async function makePhoto(path: string, width: number, height: number, seed = 1): Promise<string> {
  const random = randomFrom(seed);
  const blobs = Uint8Array.from({ length: 24 * 18 * 3 }, () => random() * 255);
  const pixels = await sharp(blobs, { raw: { width: 24, height: 18, channels: 3 } })
    .resize(width, height)
    .raw()
    .toBuffer();
  const grainy = Uint8ClampedArray.from(pixels, (value) => value + random() * 8 - 4);
  await sharp(grainy, { raw: { width, height, channels: 3 } }).toFile(path);
  return path;
}

export function makeDocx(path: string, withTables: boolean, pageCount = 3): string {
  const words = prose(2);
  const paragraph = (text: string, style = ""): string =>
    `<w:p><w:pPr>${style}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const borders = ["top", "left", "bottom", "right", "insideH", "insideV"].map(
    (side) => `<w:${side} w:val="single" w:sz="4"/>`,
  );
  const row = (): string =>
    `<w:tr>${Array.from({ length: 4 }, () => `<w:tc>${paragraph(words(2))}</w:tc>`).join("")}</w:tr>`;
  const table = (): string =>
    `<w:tbl><w:tblPr><w:tblBorders>${borders.join("")}</w:tblBorders></w:tblPr><w:tblGrid>${'<w:gridCol w:w="2200"/>'.repeat(4)}</w:tblGrid>${Array.from({ length: 12 }, row).join("")}</w:tbl>`;
  const pages = Array.from({ length: pageCount }, (_, index) => {
    const page = index + 1;
    const text = Array.from({ length: withTables ? 2 : 5 }, () => paragraph(words(70))).join("");
    return paragraph(`Page ${page}`, page > 1 ? "<w:pageBreakBefore/>" : "") + (withTables ? table() : "") + text;
  });
  const schemas = "http://schemas.openxmlformats.org";
  const main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml";
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ContentType="${main}"/></Types>`,
    "_rels/.rels": `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="r1" Type="${schemas}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`,
    "word/document.xml": `<w:document xmlns:w="${schemas}/wordprocessingml/2006/main"><w:body>${pages.join("")}<w:sectPr><w:pgSz w:w="11906" w:h="16838"/></w:sectPr></w:body></w:document>`,
  };
  writeFileSync(path, zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))));
  return path;
}

export async function makePdf(path: string, pages: number): Promise<string> {
  const pdf = await PDFDocument.create();
  const words = prose(3);
  const font = await pdf.embedFont(StandardFonts.TimesRoman);
  for (let index = 0; index < pages; index++) {
    const page = pdf.addPage();
    page.drawRectangle({ x: 60, y: 760, width: 475, height: 30, color: rgb(0.2, 0.4, index / pages) });
    page.drawText(words(600), { x: 60, y: 730, font, size: 11, lineHeight: 14, maxWidth: 475 });
  }
  writeFileSync(path, await pdf.save());
  return path;
}

/** Ten seconds of 720p at 30 frames a second, with sound. */
export async function makeVideo(path: string): Promise<string> {
  const sources = "-f lavfi -i testsrc2=s=1280x720:r=30:d=10 -f lavfi -i sine=d=10";
  await command(
    "ffmpeg",
    ...`-v error -y ${sources} -c:v libx264 -preset veryfast -pix_fmt yuv420p -c:a aac`.split(" "),
    path,
  );
  return path;
}

export async function makeTar(path: string, megabytes: number): Promise<string> {
  const folder = `${path}.files`;
  const words = prose(4);
  mkdirSync(folder);
  for (let index = 0; index < megabytes * 4; index++)
    writeFileSync(`${folder}/${index}.txt`, words(50_000).slice(0, 2 ** 18));
  await command("bsdtar", "-cf", path, "-C", folder, ".");
  return path;
}
