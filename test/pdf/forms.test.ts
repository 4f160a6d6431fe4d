import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PDFDocument, PDFHexString, PDFName, PDFString } from "pdf-lib";
import { checkPageCount } from "../../src/engines/pdf/worker/check-pages";
import { documents } from "../support/document";
import { inputPath, tempDir } from "../support/folders";
import { tool } from "../support/tools";

const { convert } = documents;

async function made(build, words = "Please wait") {
  const pdf = await PDFDocument.create();
  const page = pdf.addPage([400, 300]);
  if (words) page.drawText(words, { x: 20, y: 270, size: 12 });
  const set = (key, value) => pdf.catalog.set(PDFName.of(key), pdf.context.obj(value));
  await build({ pdf, page, set, add: (value) => pdf.context.register(pdf.context.obj(value)) });
  const path = join(tempDir(), "made.pdf");
  writeFileSync(path, await pdf.save({ updateFieldAppearances: false }));
  return path;
}

function form(values, { xfa = false, flags = 0 } = {}) {
  return made(({ pdf, page, set, add }) => {
    const fields = values.map((value, at) => {
      const Rect = [20, 230 - 30 * at, 380, 250 - 30 * at];
      const widget = add({ Type: "Annot", Subtype: "Widget", F: 4, Rect });
      page.node.addAnnot(widget);
      const field = add({
        FT: "Tx",
        Ff: flags,
        T: PDFString.of(`f${at}`),
        V: PDFHexString.fromText(value),
        Kids: [widget],
      });
      pdf.context.lookup(widget).set(PDFName.of("Parent"), field);
      return field;
    });
    const DR = { Font: { Helv: add({ Type: "Font", Subtype: "Type1", BaseFont: "Helvetica" }) } };
    set("AcroForm", { Fields: fields, DR, DA: PDFString.of("/Helv 12 Tf"), ...(xfa && { XFA: xfaOf(pdf) }) });
  });
}

const xfaOf = (pdf) => pdf.context.register(pdf.context.stream("<xdp/>"));

function asDynamicXfa({ pdf, set }) {
  set("AcroForm", { Fields: [], XFA: xfaOf(pdf) });
  set("NeedsRendering", true);
}

async function asPortfolio({ pdf, set }) {
  await pdf.attach(readFileSync(inputPath("report.pdf")), "Zpráva.pdf");
  set("Collection", { Type: "Collection" });
}

const placeholders = { XFA: await made(asDynamicXfa), "Zpráva.pdf": await made(asPortfolio) };

test.each(["pdf", "txt", "png", "zip", "docx"])(
  "a placeholder page is warned of in %s",
  async (target) => {
    for (const path of Object.values(placeholders)) {
      expect((await convert(path, target)).warnings).toContain("placeholder_pages");
    }
  },
  60_000,
);

test.each([{ op: "merge" }, { op: "split" }, { op: "compress" }, { op: "rotate", angle: 90 }])(
  "a placeholder page is named by the step %j",
  async (step) => {
    for (const [name, path] of Object.entries(placeholders)) {
      const files = step.op === "merge" ? [inputPath("report.pdf"), path] : [path];
      expect(JSON.stringify(await documents.run(files, [step]))).toMatch(new RegExp(`(dynamic|portfolio).*${name}`));
    }
  },
);

test("a placeholder is found behind a lock, and a blank one is not called a scan", async () => {
  const locked = join(tempDir(), "locked.pdf");
  tool("qpdf", "--encrypt", "", "owner", "256", "--", placeholders.XFA, locked);
  expect((await convert(locked, "txt")).warnings).toEqual(["placeholder_pages"]);
  const error = await convert(await made(asDynamicXfa, ""), "txt").catch((thrown) => thrown);
  expect([error.code, error.message]).toEqual(["unsupported_input", expect.stringContaining("XFA")]);
});

test("a static XFA form and a plain attachment are no placeholders", async () => {
  const attached = await made(({ pdf }) => pdf.attach(Buffer.from("note"), "note.txt"));
  for (const path of [await form(["filled"], { xfa: true }), attached]) {
    expect((await convert(path, "txt")).warnings).toEqual([]);
  }
});

test("values without appearances reach txt and docx in any script", async () => {
  const values = ["plain", "Łódź Plzeň", "Москва Αθήνα", "東京都", "שלום"];
  const path = await form(values);
  const text = readFileSync((await convert(path, "txt")).output, "utf8");
  for (const value of values) expect(text).toContain(value);
  const docx = await convert(path, "docx");
  const body = tool("unzip", "-p", docx.output, "word/document.xml").replace(/<[^>]+>/g, "");
  for (const value of values) expect(body).toContain(value);
  expect(docx.warnings).toEqual(["layout_approximate"]);
}, 60_000);

test("a picture draws such values, or warns that it cannot", async () => {
  const drawn = await convert(await form(["ЖЩłň"]), "png", { options: { dpi: 72 } });
  const darkest = (left) =>
    tool("convert", drawn.output, "-crop", `5x16+${left}+52`, "-format", "%[fx:minima]", "info:");
  for (const left of [23, 30, 37, 45]) expect(Number(darkest(left))).toBeLessThan(0.6);
  expect(drawn.warnings).toEqual([]);
  expect((await convert(await form(["東京"]), "png")).warnings).toEqual(["font_missing"]);
});

test("a password field's value is not drawn", async () => {
  const { output } = await convert(await form(["Tajné heslo"], { flags: 1 << 13 }), "txt");
  expect(readFileSync(output, "utf8")).not.toContain("heslo");
});

test("a result that is short of pages is reported", async () => {
  const warnings = [];
  const reporter = { warn: (...warning) => warnings.push(warning) };
  await checkPageCount(reporter, placeholders.XFA, 1);
  await checkPageCount(reporter, placeholders.XFA, 2);
  expect(warnings).toEqual([["content_missing", "The result has 1 page, and should have 2."]]);
});

test("text that cannot be read, or that a docx lacks, is reported", async () => {
  const withContent = (content, font) =>
    made(({ pdf, page, add }) => {
      page.node.setFontDictionary(
        PDFName.of("F"),
        add({ Type: "Font", Subtype: "Type1", BaseFont: "Helvetica", ...font }),
      );
      page.node.addContentStream(pdf.context.register(pdf.context.stream(`BT /F 12 Tf 20 100 Td ${content} Tj ET`)));
    });
  const unmapped = await withContent(`<${"01".repeat(30)}>`, {
    Encoding: { Differences: [1, "shape"] },
    FirstChar: 1,
    LastChar: 1,
    Widths: [600],
  });
  expect((await convert(unmapped, "txt")).warnings).toEqual(["content_missing"]);
  const brokenFont = await withContent("ET BT /Lost 12 Tf (gone)");
  expect((await convert(brokenFont, "txt")).warnings).toEqual(["content_missing"]);
  const invisible = await withContent("3 Tr (The words that OCR lays over a scan)");
  const docx = await convert(invisible, "docx");
  const isKept = tool("unzip", "-p", docx.output, "word/document.xml").includes("OCR");
  expect(docx.warnings.includes("content_missing")).toBe(!isKept);
}, 60_000);
