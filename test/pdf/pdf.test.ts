import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { degrees, PDFDocument, PDFName, PDFString } from "pdf-lib";
import { parsePageRange } from "../../src/catalog/page-range";
import { pageRuns, selectPages } from "../../src/engines/pdf/selection";
import { documents } from "../support/document";
import { inputPath, tempDir } from "../support/folders";
import { pdfaXmp } from "../support/pdf";
import { attempt, tool } from "../support/tools";

const { convert } = documents;
const textOf = (path, ...flags) => tool("pdftotext", ...flags, path, "-").replace(/\s+/g, " ");
const expanded = (path) => attempt("qpdf", "--qdf", "--object-streams=disable", path, "-").bytes.toString("latin1");
const failure = (...args) => convert(...args).catch((error) => error);
const report = inputPath("report.pdf");

function saved(bytes) {
  const path = join(tempDir(), "made.pdf");
  writeFileSync(path, bytes);
  return path;
}

async function made(build) {
  const pdf = await PDFDocument.create();
  await build(pdf, (value) => pdf.context.register(pdf.context.obj(value)));
  return saved(await pdf.save());
}

const rich = await made((pdf, add) => {
  const xmp = (text) => pdf.context.register(pdf.context.stream(text, { Type: "Metadata", Subtype: "XML" }));
  const pages = ["One", "Two", "Three"].map((word) => {
    const page = pdf.addPage([200, 200]);
    page.drawText(word, { x: 20, y: 150 });
    const field = pdf.getForm().createTextField(`field${word}`);
    field.setText(`value${word}`);
    field.addToPage(page, { x: 20, y: 20, width: 150, height: 20 });
    return page;
  });
  const root = add({ Type: "Outlines" });
  const marks = pages.map((page, at) =>
    add({ Title: PDFString.of(`mark${at + 1}`), Parent: root, Dest: [page.ref, "Fit"] }),
  );
  const set = (ref, key, value) => pdf.context.lookup(ref).set(PDFName.of(key), value);
  for (const at of [0, 1]) set(marks[at], "Next", marks[at + 1]);
  set(root, "First", marks[0]);
  set(root, "Last", marks[2]);
  pdf.catalog.set(PDFName.of("Outlines"), root);
  for (const page of pages)
    pages[0].node.addAnnot(add({ Subtype: "Link", Rect: [0, 0, 9, 9], Dest: [page.ref, "Fit"] }));
  pdf.setAuthor("Private author");
  pdf.catalog.set(PDFName.of("Metadata"), xmp(pdfaXmp(2, 'xmlns:own="urn:own" own:note="Private xmp"')));
  set(pages[0].ref, "Metadata", xmp("Private page"));
  set(pages[0].ref, "PieceInfo", add({ Editor: PDFString.of("Private piece") }));
  pdf.catalog.set(PDFName.of("Perms"), add({ UR3: { ByteRange: [0, 1, 2, 3], Contents: PDFString.of("x") } }));
});

test("a range gives its pages in order, clipped, or is refused", () => {
  const span = fc.tuple(fc.integer({ min: 1, max: 12 }), fc.option(fc.nat(9)));
  const property = fc.property(fc.array(span, { minLength: 1 }), fc.integer({ min: 1, max: 20 }), (spans, count) => {
    const range = spans
      .map(([first, more]) => (more === 0 ? first : `${first}-${more ? first + more : ""}`))
      .join(", ");
    expect(parsePageRange(range)).toEqual(
      spans.map(([first, more]) => ({ first, last: more === null ? null : first + more })),
    );
    if (spans.some(([first]) => first > count))
      return expect(() => selectPages(range, count)).toThrow(`has ${count} page`);
    const all = Array.from({ length: count }, (_, at) => at + 1);
    const pages = spans.flatMap(([first, more]) => all.slice(first - 1, first + (more ?? count)));
    expect(selectPages(range, count)).toEqual(pages);
    expect(pageRuns(pages, 3).flatMap(({ first, last }) => all.slice(first - 1, last))).toEqual(pages);
  });
  fc.assert(property, { seed: 1 });
});

test("dropped pages leave the bytes, and the others keep bookmarks, links and fields", async () => {
  const { output } = await convert(rich, "pdf", { options: { page_range: "3-9,1" } });
  tool("qpdf", "--check", output);
  expect(textOf(output)).toBe("Three valueThree One valueOne");
  const { outlines, acroform } = JSON.parse(tool("qpdf", "--json", output));
  expect(outlines.map((mark) => `${mark.title}:${mark.destpageposfrom1}`)).toEqual(["mark1:2", "mark3:1"]);
  expect(acroform.fields.map((field) => field.fullname).sort()).toEqual(["fieldOne", "fieldThree"]);
  expect(expanded(output).match(/\/Link/g)).toHaveLength(2);
  const two = /Two|54776F|00540077006F/i;
  expect(expanded(rich)).toMatch(two);
  expect(expanded(output)).not.toMatch(two);
});

test("metadata goes, the PDF/A claim stays, and a broken signature is reported", async () => {
  const { output, warnings } = await convert(rich, "pdf");
  expect(expanded(output)).not.toMatch(/Private|\/Author/);
  expect(tool("pdfinfo", "-meta", output)).toMatch(/part>2<.*conformance>B</s);
  expect(warnings).toEqual(["signature_broken"]);
  const kept = await convert(rich, "pdf", { preserveMetadata: true });
  expect(readFileSync(kept.output)).toEqual(readFileSync(rich));
});

test("passwords lock and unlock, and unlocked content is scanned", async () => {
  const { output } = await convert(report, "pdf", { preset: "linearize", options: { password: "-sésame" } });
  expect(tool("pdfinfo", "-upw", "-sésame", output)).toMatch(/AES-256.*Optimized:\s+yes/s);
  expect((await failure(output, "txt")).code).toBe("password_required");
  expect((await failure(output, "txt", { options: { input_password: "no" } })).code).toBe("wrong_password");
  const scanned = [];
  const scan = async (path) => scanned.push(textOf(path));
  const opened = await convert(output, "pdf", { options: { input_password: "-sésame" }, scan });
  expect([textOf(opened.output), ...scanned]).toEqual([textOf(report), textOf(report)]);
  expect(opened.warnings).toEqual(["encryption_removed"]);
  expect((await convert(inputPath("restricted.pdf"), "txt")).warnings).toEqual([]);
});

test("flaws pass, repairs warn, and cut-off files fail", async () => {
  expect(textOf((await convert(inputPath("sloppy.pdf"), "pdf")).output)).toBe("Alpha");
  const bytes = readFileSync(report);
  const misplaced = saved(Buffer.from(bytes.toString("latin1").replace(/startxref\s+\d+/, "startxref\n7"), "latin1"));
  expect((await convert(misplaced, "pdf")).warnings).toEqual(["input_repaired"]);
  const linear = attempt("qpdf", "--linearize", report, "-").bytes;
  for (const broken of ["", "junk", "%PDF-1.4\njunk\n%%EOF", bytes.subarray(0, -900), linear.subarray(0, -900)]) {
    expect((await failure(saved(broken), "zip")).code).toBe("corrupt_input");
  }
});

test("text follows the range, and pages without any are refused", async () => {
  const { output } = await convert(report, "txt", { options: { page_range: "3,1" } });
  expect(readFileSync(output, "utf8")).toMatch(/^Charlie\s+Alpha Größe\s+$/);
  expect((await failure(await made((pdf) => pdf.addPage()), "txt")).code).toBe("nothing_to_convert");
});

test("a zip holds poppler's pixels under names that sort as asked", async () => {
  const { output, progress } = await convert(report, "zip", { options: { page_range: "3,1-2", dpi: 40 } });
  const folder = tempDir();
  tool("bsdtar", "-xf", output, "-C", folder);
  expect(tool("ls", folder).split("\n")).toEqual(["001-page-3.png", "002-page-1.png", "003-page-2.png"]);
  const pixels = attempt("ffmpeg", "-i", join(folder, "001-page-3.png"), "-f", "image2pipe", "-c:v", "ppm", "-").bytes;
  expect(pixels.equals(attempt("pdftoppm", "-r", "40", "-f", "3", report).bytes)).toBe(true);
  expect(progress).toEqual(expect.arrayContaining([1 / 6, 2 / 6, 3 / 6, 1]));
});

test("one page is cropped, rotated and grey, within the pixel limit", async () => {
  const path = await made((pdf) => {
    const page = pdf.addPage([400, 400]);
    page.setCropBox(0, 0, 200, 100);
    page.setRotation(degrees(90));
    pdf.addPage([14_000, 14_000]);
  });
  const { output, warnings } = await convert(path, "png", { options: { dpi: 72, grayscale: true } });
  const shape = tool("ffprobe", "-show_entries", "stream=width,height,pix_fmt", "-of", "csv=p=0", output);
  expect([shape, warnings]).toEqual(["100,200,gray", ["pages_dropped"]]);
  expect((await failure(path, "zip")).code).toBe("limit_exceeded");
});

test("photos lose their tags but no pixel, and go with their page from a shared list", async () => {
  const photo = (colour) =>
    attempt("ffmpeg", "-f", "lavfi", "-i", `color=${colour}:16x16`, "-frames:v", "1", "-f", "mjpeg", "-").bytes;
  const exif = Buffer.from("\xff\xd8\xff\xe1\x00\x0fExif\0\0Private", "latin1");
  const path = await made(async (pdf) => {
    const shared = pdf.context.obj({});
    for (const colour of ["red", "blue"]) {
      const page = pdf.addPage([16, 16]);
      page.node.set(PDFName.of("Resources"), shared);
      page.drawImage(await pdf.embedJpg(new Uint8Array([...exif, ...photo(colour).subarray(2)])));
    }
  });
  const { output } = await convert(path, "pdf", { options: { page_range: "2,2" } });
  expect(expanded(path)).toContain("Private");
  expect(expanded(output)).not.toContain("Private");
  expect(expanded(output).match(/DCTDecode/g)).toHaveLength(1);
  expect(attempt("pdftoppm", "-f", "2", output).bytes).toEqual(attempt("pdftoppm", "-f", "2", path).bytes);
});
