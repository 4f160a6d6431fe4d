import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { PDFDocument, StandardFonts } from "pdf-lib";
import sharp from "sharp";
import type { Client } from "./client";
import type { Bench } from "./conversions";
import { makePdf, makePhoto } from "./inputs";
import { command, type Row } from "./measure";

type At = (name: string) => string;

const PAGES = 3;
const A4 = { width: 595, height: 842 };
const SLIDE = { width: 960, height: 540 };

async function renderedText(at: At, dpi: number, pages = PAGES): Promise<string[]> {
  await command("pdftoppm", "-r", `${dpi}`, await makePdf(at("text.pdf"), pages), at("text"), "-png");
  return Array.from({ length: pages }, (_, page) => at(`text-${page + 1}.png`));
}

async function saved(pdf: PDFDocument, path: string): Promise<string> {
  writeFileSync(path, await pdf.save());
  return path;
}

/** Pages of text as a scanner gives them: colour JPEGs, a little blurred, on grainy paper. text.pdf has their words. */
export async function makeScan(at: At, dpi: number, pages = PAGES): Promise<string> {
  const pdf = await PDFDocument.create();
  for (const page of await renderedText(at, dpi, pages)) {
    const { data, info } = await sharp(page).blur(0.6).raw().toBuffer({ resolveWithObject: true });
    const grain = await sharp(await makePhoto(at("grain.png"), info.width, info.height))
      .raw()
      .toBuffer();
    const paper = data.map((sample, position) => 20 + sample * 0.85 + ((grain[position] ?? 0) % 8));
    const jpeg = await sharp(paper, { raw: info }).jpeg({ quality: 85 }).toBuffer();
    pdf.addPage([A4.width, A4.height]).drawImage(await pdf.embedJpg(new Uint8Array(jpeg)), A4);
  }
  return saved(pdf, at(`scan-${dpi}.pdf`));
}

/** With detail at several scales. Ghostscript takes a smoother picture for a drawing, and stores it losslessly. */
async function photo(at: At, seed: number): Promise<Uint8Array> {
  const layers = [];
  for (const width of [150, 750]) {
    const input = await sharp(await makePhoto(at("layer.png"), width, width, seed))
      .greyscale()
      .convolve({ width: 3, height: 3, kernel: [0, -2, 0, -2, 8, -2, 0, -2, 0], scale: 1, offset: 128 })
      .png()
      .toBuffer();
    layers.push({ input: await sharp(input).resize(3000, 2000).jpeg().toBuffer(), blend: "overlay" as const });
  }
  const base = await makePhoto(at("photo.jpg"), 3000, 2000, seed);
  return new Uint8Array(await sharp(base).composite(layers).jpeg({ quality: 90 }).toBuffer());
}

/** Two photos of six megapixels on each page, with captions. */
async function makeReport(at: At): Promise<string> {
  const pdf = await PDFDocument.create();
  const font = await pdf.embedFont(StandardFonts.Helvetica);
  for (let number = 0; number < PAGES; number++) {
    const page = pdf.addPage([A4.width, A4.height]);
    for (const y of [440, 70]) {
      page.drawImage(await pdf.embedJpg(await photo(at, number + y)), { x: 60, y, width: 475, height: 317 });
      page.drawText(`The site on day ${number + 1}`, { x: 60, y: y - 18, font, size: 11 });
    }
  }
  return saved(pdf, at("report.pdf"));
}

/** Each slide has its own copy of one background, a photo and a screenshot, as in a deck joined from several. */
async function makeDeck(at: At): Promise<string> {
  const pdf = await PDFDocument.create();
  const font = await pdf.embedFont(StandardFonts.Helvetica);
  const background = await photo(at, 99);
  for (const [number, text] of (await renderedText(at, 130)).entries()) {
    const screenshot = await sharp(text).extract({ left: 60, top: 60, width: 960, height: 720 }).png().toBuffer();
    const page = pdf.addPage([SLIDE.width, SLIDE.height]);
    page.drawImage(await pdf.embedJpg(background), SLIDE);
    page.drawImage(await pdf.embedJpg(await photo(at, number + 1)), { x: 40, y: 120, width: 420, height: 280 });
    page.drawImage(await pdf.embedPng(screenshot), { x: 500, y: 100, width: 420, height: 315 });
    page.drawText(`Slide ${number + 1}`, { x: 40, y: 470, font, size: 36 });
  }
  return saved(pdf, at("deck.pdf"));
}

/** The mean difference between two files' first pages, in levels of 255. */
async function pageDifference(at: At, ...paths: [string, string]): Promise<number> {
  const pages: Buffer[] = [];
  for (const path of paths) {
    await command("pdftoppm", "-r", "50", "-singlefile", path, at("page"));
    pages.push(readFileSync(at("page.ppm")));
  }
  const [one = Buffer.alloc(0), other = one] = pages;
  return one.reduce((sum, sample, position) => sum + Math.abs(sample - (other[position] ?? 0)), 0) / one.length;
}

async function compared(client: Client, at: At, work: string, input: string): Promise<Row> {
  const ours = input.replace(/\.pdf$/, "-ours.pdf");
  const baseline = input.replace(/\.pdf$/, "-baseline.pdf");
  const body = new FormData();
  body.set("steps", JSON.stringify([{ op: "compress" }]));
  body.set("file", Bun.file(input), "in.pdf");
  const headers = { authorization: `Bearer ${client.key}` };
  const response = await fetch(`${client.url}/v2/run`, { method: "POST", headers, body });
  assert.equal(response.status, 200);
  writeFileSync(ours, await response.bytes());
  await command("gs", "-q", "-sDEVICE=pdfwrite", "-dPDFSETTINGS=/ebook", "-o", baseline, input);

  assert.equal(await command("pdftotext", ours, "-"), await command("pdftotext", input, "-"));
  assert.ok((await pageDifference(at, input, ours)) < 5, `${work}: the first page looks different.`);
  const shown = (path: string): string => `${Math.round(statSync(path).size / 1024)} KB`;
  return {
    work: `compress ${work} of ${shown(input)}; Ghostscript's \`/ebook\``,
    ours: shown(ours),
    baseline: shown(baseline),
    ratio: statSync(baseline).size / statSync(ours).size,
    goal: { least: 1 },
  };
}

/** Compares sizes, not times. */
export const compression: Bench = async (client, at) => [
  await compared(client, at, "a 300 dpi scan", await makeScan(at, 300)),
  await compared(client, at, "a 200 dpi scan", await makeScan(at, 200)),
  await compared(client, at, "a photo report", await makeReport(at)),
  await compared(client, at, "a slide deck", await makeDeck(at)),
];
