import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { degrees, PDFDocument, PDFName } from "pdf-lib";
import { createCatalog, fullCatalog } from "../../src/catalog/catalog";
import { readContent, withoutInvisibleText } from "../../src/engines/pdf/ocr/worker/content";
import { pixelsFor } from "../../src/engines/pdf/ocr/worker/page-picture";
import { documents } from "../support/document";
import { inspect, pdfaXmp, saved, textOf } from "../support/pdf";
import { SCAN, scanOf } from "../support/scans";
import { attempt, tool } from "../support/tools";
import { hasVerapdf, verapdf } from "../support/verapdf";

const LINES = ["Harbour council meeting", "The members agreed to repair", "the northern pier before winter."];
const SENTENCE = LINES.join(" ");
const OCR = { op: "ocr" };

/** Each page is `{ lines, ...how it was scanned, change(page, pdf) }`. It is as large as its scan, or has a margin. */
async function scanned(...pages) {
  const pdf = await PDFDocument.create();
  for (const { lines = LINES, margin = 0, change, ...look } of pages) {
    const picture = await pdf.embedJpg(await scanOf(lines, look));
    const { width, height } = picture.scale(72 / SCAN.dpi);
    const page = pdf.addPage([width + 2 * margin, height + 2 * margin]);
    page.drawImage(picture, { x: margin, y: margin, width, height });
    await change?.(page, pdf);
  }
  return saved(await pdf.save());
}

const pageText = (path, page) =>
  tool("pdftotext", "-f", `${page}`, "-l", `${page}`, path, "-").replace(/\s+/g, " ").trim();
const turnsOf = (path) =>
  [...tool("pdfinfo", "-l", "99", path).matchAll(/rot: +(\d+)/g)].map(([, turn]) => Number(turn));
const drawn = (path) => Bun.hash(attempt("pdftoppm", "-r", "50", "-gray", path).bytes);

function boxOf(path, page, word) {
  const words = tool("pdftotext", "-bbox", "-cropbox", "-f", `${page}`, "-l", `${page}`, path, "-");
  const [, ...sides] = new RegExp(`xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">${word}<`).exec(words);
  const [left, top, right, bottom] = sides.map(Number);
  return { left, top, right, bottom };
}

function expectOnFirstWord(path, page, scale = 1) {
  const { left, top, right, bottom } = boxOf(path, page, "Harbour");
  const wanted = [SCAN.left + 1, SCAN.firstBaseline - 11, SCAN.left + 50, SCAN.firstBaseline + 3];
  for (const [at, side] of [left, top, right, bottom].entries()) {
    expect(Math.abs(side / scale - wanted[at]), `side ${at} on page ${page}`).toBeLessThan(3);
  }
}

const stamp = (page) => page.drawText("FAX 0042 received", { x: 24, y: 12, size: 12 });

describe("a scan with pages of every kind", async () => {
  const input = await scanned(
    {},
    { turn: 90 },
    { turn: 180, change: stamp },
    { turn: 270 },
    { turn: 270, margin: 30, change: (page) => page.setRotation(degrees(90)) ?? page.setCropBox(30, 30, 144, 288) },
    { skew: 2 },
    { change: (page) => page.scale(0.5, 0.5) ?? page.node.set(PDFName.of("UserUnit"), page.doc.context.obj(2)) },
    { lines: [], behind: '<circle cx="90" cy="70" r="30" fill="gray"/>' },
  );
  let running;
  const result = () => (running ??= documents.run([input], [OCR]));

  test("gets its words in order, each on its place, and is turned upright", async () => {
    const { output } = await result();
    inspect(output);
    expect(turnsOf(output)).toEqual([0, 270, 180, 90, 90, 0, 0, 0]);
    for (const page of [1, 2, 4, 5, 6, 7]) expect(pageText(output, page), `page ${page}`).toBe(SENTENCE);
    expect(pageText(output, 3).replace("FAX 0042 received", "").trim()).toBe(SENTENCE);
    for (const page of [1, 2, 3, 4, 5, 6]) expectOnFirstWord(output, page);
    expectOnFirstWord(output, 7, 0.5);
    expect(boxOf(output, 6, "winter.").top - boxOf(output, 1, "winter.").top).toBeWithin(4, 8);
  });

  test("keeps its pictures byte for byte, reports progress, and names the page without words", async () => {
    const { output, messages, progress } = await result();
    const bytes = readFileSync(output);
    for (const turn of [0, 90])
      expect(bytes.includes(Buffer.from(await scanOf(LINES, { turn })).subarray(-2000))).toBe(true);
    expect(messages).toEqual(['"made.pdf": Nothing legible was found on page 8.']);
    expect(new Set(progress).size).toBeGreaterThanOrEqual(8);
  });
});

test("a page that lies far askew is read line by line, and its words follow the slope", async () => {
  const { output } = await documents.run([await scanned({ skew: 8 })], [OCR]);
  expect(tool("pdftotext", "-raw", output, "-").replace(/\s+/g, " ").trim()).toBe(SENTENCE);
  const [first, last] = [boxOf(output, 1, "The"), boxOf(output, 1, "repair")];
  const slope = (last.top - first.top) / ((last.left + last.right - first.left - first.right) / 2);
  expect(slope).toBeCloseTo(Math.tan((8 * Math.PI) / 180), 1);
  expect(Math.abs(boxOf(output, 1, "Harbour").bottom - SCAN.firstBaseline - 6)).toBeLessThan(3);
});

test("without auto_rotate a sideways page looks the same, and is still read", async () => {
  const input = await scanned({ turn: 90 });
  const { output } = await documents.run([input], [{ ...OCR, auto_rotate: false }]);
  expect([drawn(output), textOf(output)]).toEqual([drawn(input), SENTENCE]);
  expect(boxOf(output, 1, "Harbour").top).toBeWithin(SCAN.left - 2, SCAN.left + 3);
});

test("a page number that is asked for first stands at the foot of the page once that is upright", async () => {
  const { output } = await documents.run(
    [await scanned({ turn: 180 })],
    [{ op: "page_numbers", format: "Folio{n}" }, OCR],
  );
  expect(turnsOf(output)).toEqual([180]);
  expect(boxOf(output, 1, "Folio1").top).toBeGreaterThan(SCAN.height / 2);
});

test("a stamp is not doubled, an earlier layer is left alone, and redo replaces only that", async () => {
  const wrongLayer = async (page, pdf) => {
    const font = page.node.newFontDictionary("F", (await pdf.embedFont("Helvetica")).ref);
    const content = `BT ${font} 12 Tf 3 Tr 24 108 Td (Misread) Tj 0 Tr 0 -96 Td (Visible) Tj ET`;
    page.node.addContentStream(pdf.context.register(pdf.context.flateStream(content)));
  };
  const input = await scanned({ change: stamp }, { change: wrongLayer });
  const first = await documents.run([input], [OCR, OCR]);
  expect(textOf(first.output)).toBe(`${SENTENCE} FAX 0042 received Misread Visible`);
  const { output, warnings } = await documents.run([first.output], [{ ...OCR, mode: "redo" }]);
  expect(textOf(output)).toBe(`${SENTENCE} FAX 0042 received ${SENTENCE} Visible`);
  // Unlike the usual order, this one shows words that lie on each other.
  expect(tool("pdftotext", "-raw", output, "-").match(/Harbour|FAX/g)).toHaveLength(3);
  expect([drawn(output), warnings]).toEqual([drawn(input), []]);
});

test("invisible text stays where visible text is placed by it, or where it belongs to a stamp", () => {
  const cleaned = (text) => withoutInvisibleText(text, readContent(text)).replace(/\s/g, "");
  expect(cleaned("BT 3 Tr [(a\\)) 5 <62>] TJ (c) ' ET")).toBe("BT3Tr[()5()]TJ()'ET");
  for (const kept of [
    "BT 3 Tr (a) Tj 0 Tr (b) Tj ET",
    "q 3 Tr Q BT (a) Tj ET",
    "/Artifact <</Type /Pagination>> BDC BT 3 Tr (a) Tj ET EMC",
  ]) {
    expect(cleaned(kept)).toBe(kept.replace(/\s/g, ""));
  }
});

test("Hebrew and Chinese can be searched as they are written", async () => {
  const hebrew = ["שלום עולם זהו מסמך חשוב", "הישיבה תתקיים מחר בבוקר"];
  const chinese = ["这是一个重要的文件", "我们明天上午开会"];
  for (const [languages, lines, font] of [
    ["heb", hebrew, "DejaVu Sans"],
    ["chi_sim", chinese, "Noto Sans CJK SC"],
  ]) {
    const { output } = await documents.run([await scanned({ lines, font })], [{ ...OCR, languages }]);
    expect(textOf(output).replace(/[\u202a-\u202e]/g, "")).toBe(lines.join(" "));
  }
});

test.skipIf(!hasVerapdf)("a PDF/A-1b file stays valid", async () => {
  const pdf = await PDFDocument.load(readFileSync(await scanned({})), { updateMetadata: false });
  const { context } = pdf;
  for (const [, { dict }] of context.enumerateIndirectObjects()) {
    if (!dict?.has?.(PDFName.of("ColorSpace"))) continue;
    dict.set(PDFName.of("ColorSpace"), context.obj(["CalGray", { WhitePoint: [0.95, 1, 1.09] }]));
  }
  const xmp = context.stream(pdfaXmp(1), { Type: "Metadata", Subtype: "XML" });
  pdf.catalog.set(PDFName.of("Metadata"), context.register(xmp));
  const { output } = await documents.run([saved(await pdf.save({ useObjectStreams: false }))], [OCR]);
  expect(textOf(output)).toBe(SENTENCE);
  expect(await verapdf([output])).toEqual([{ profile: "pdf/a-1b", failures: [] }]);
});

test("a photo with a shadow, and a scan among real pages, convert to txt", async () => {
  const behind = `<linearGradient id="g"><stop stop-color="white" offset=".2"/><stop stop-color="#555" offset=".6"/></linearGradient>
    <rect width="100%" height="100%" fill="url(#g)"/>`;
  const photo = await documents.convert(saved(await scanOf(LINES, { behind }), "photo.jpg"), "txt");
  expect(readFileSync(photo.output, "utf8").trim().split(/\n+/)).toEqual(LINES);

  const typed = (_, pdf) => pdf.addPage([200, 100]).drawText("Typed", { x: 20, y: 50 });
  const input = await scanned(
    { change: typed },
    { lines: ["Annex to the minutes"], change: stamp },
    { lines: ["12 34 56", "78 90 21"] },
    { lines: [] },
  );
  const { output, messages } = await documents.convert(input, "txt", { options: { page_range: "3,2,4-5,1" } });
  expect(readFileSync(output, "utf8").replace(/\s+/g, " ").trim()).toBe(
    `FAX 0042 received Annex to the minutes Typed 12 34 56 78 90 21 ${SENTENCE}`,
  );
  expect(messages).toEqual(["Nothing legible was found on page 5."]);
});

test("the time limit follows the pages, and a cancel ends the work", async () => {
  const cancel = new AbortController();
  const extensions = [];
  const request = {
    signal: cancel.signal,
    extendTimeout: (seconds) => extensions.push(seconds),
    onProgress: (fraction) => fraction > 0 && cancel.abort(new Error("Cancelled")),
  };
  await expect(documents.run([await scanned({}, {}, {}, {})], [OCR], request)).rejects.toThrow("Cancelled");
  expect(extensions).toEqual([240]);
});

test("a page is drawn at its scan's resolution, within bounds", () => {
  const letter = { width: 612, height: 792 };
  expect([200, 72, 1200, undefined].map((dpi) => pixelsFor(letter, dpi, 100) / 11)).toEqual([200, 200, 400, 300]);
  expect(pixelsFor({ width: 14_400, height: 14_400 }, 300, 25)).toBe(5000);
});

describe("what is installed", () => {
  const inputs = [{ name: "scan.pdf", mime: "application/pdf" }];
  const toText = (catalog, options, sourceMime = "application/pdf") =>
    catalog.accept({ sourceMime, target: "txt", options }, true);
  const bare = createCatalog(["qpdf", "pdftoppm"]);
  const german = createCatalog(["qpdf", "pdftoppm", "tesseract", "tesseract:eng", "tesseract:deu"]);

  test("gives the languages, and one that is missing names its package", () => {
    const valuesIn = (catalog) => catalog.offeredSteps(true).find(({ op }) => op === "ocr").options[0].values;
    expect(valuesIn(german)).toEqual(["deu", "eng"]);
    expect(valuesIn(documents.catalog)).toContain("eng");
    expect(valuesIn(documents.catalog)).not.toContain("osd");
    const asking = (catalog, languages) => () => catalog.acceptSteps([{ ...OCR, languages }], inputs, true);
    expect(asking(german, "deu+eng")).not.toThrow();
    expect(asking(german, "eng+chi_tra")).toThrow("install: tesseract-ocr-chi-tra. It has deu, eng.");
    expect(asking(german, "german")).toThrow("such as deu+eng");
    expect(asking(fullCatalog(), "fra")).not.toThrow();
    expect(() => toText(german, { languages: "fra" })).toThrow("tesseract-ocr-fra");
  });

  test("without tesseract leaves out OCR, and still gives a PDF's own text", () => {
    expect(bare.offeredSteps(true).map(({ op }) => op)).not.toContain("ocr");
    expect(() => bare.acceptSteps([OCR], inputs, true)).toThrow("install: tesseract-ocr.");
    expect(() => toText(bare, {}, "image/png")).toThrow("install: tesseract-ocr.");
    expect(() => toText(bare, { languages: "eng" })).toThrow("install: tesseract-ocr.");
    const languagesOf = (catalog) => toText(catalog, {}).plan.map(({ options }) => options.languages);
    expect([languagesOf(bare), languagesOf(german)]).toEqual([[undefined], ["eng"]]);
  });
});
