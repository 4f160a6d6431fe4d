import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { degrees, PDFDocument, PDFName, PDFString } from "pdf-lib";
import { PdfReader } from "../../src/engines/pdf/worker/assemble/reader";
import { readSource } from "../../src/engines/pdf/worker/assemble/source";
import { IrregularPdf, Parser, Reference, spell } from "../../src/engines/pdf/worker/assemble/syntax";
import { engineRig } from "../support/converter";
import { inputPath, tempDir } from "../support/folders";
import { book, inspect, saved, textOf } from "../support/pdf";
import { attempt, tool } from "../support/tools";

let starts = 0;
const { run, convert, facts } = await engineRig({ onStart: () => starts++ });
const MERGE = [{ op: "merge" }];
const report = inputPath("report.pdf");
const expanded = (path) => attempt("qpdf", "--qdf", "--object-streams=disable", path, "-").bytes.toString("latin1");
const pixels = (path) => attempt("pdftoppm", "-cropbox", "-r", "30", path).bytes;
const failure = (...args) => run(...args).catch((error) => error);

const red = await book("Red");
const blue = await book("Blue");

test("a merge keeps each input's look, bookmarks, links, fields, labels, attachments and tags", async () => {
  const { output, warnings } = await run([red, { path: blue, name: "Größe.v2.pdf" }], MERGE);
  const merged = inspect(output);
  expect(warnings).toEqual([]);
  expect(pixels(output).equals(Buffer.concat([pixels(red), pixels(blue)]))).toBe(true);
  expect(merged.outline).toEqual([
    ["Red", 1, ["RedMark1", 1], ["RedMark2", 2], ["RedMark3", 3]],
    ["Größe.v2", 4, ["BlueMark1", 4], ["BlueMark2", 5], ["BlueMark3", 6]],
  ]);
  expect(merged.links).toEqual([[3], [3], [3], [6], [6], [6]]);
  expect(merged.fields).toEqual(expect.arrayContaining(["field1=u:RedValue1", "field1_2=u:BlueValue1"]));
  expect(tool("pdfinfo", "-dests", output)).toMatch(/3 .*"page3".*6 .*"page3_2"/s);
  expect(merged.pages.map(({ label }) => label["/S"] + label["/St"]).join("")).toBe("/r1/r2/r3/r1/r2/r3");
  expect(tool("qpdf", "--show-attachment=notes.txt_2", output)).toBe("Blue notes");
  expect(tool("pdfinfo", "-struct-text", output)).toMatch(/^P\b.*Red1.*Red3.*H1.*Blue1.*Blue3/s);
  const follow = (from, key) => merged.get(from[key]);
  const parents = ["/Root", "/StructTreeRoot", "/ParentTree", "/Nums"].reduce(follow, merged.qpdf[1].trailer.value);
  for (const { object } of merged.pages) {
    const [tag] = merged.get(parents[parents.indexOf(merged.get(object)["/StructParents"]) + 1]);
    expect(merged.get(tag)["/Pg"]).toBe(object);
  }
  expect(expanded(output)).not.toContain("/Author");
});

test("a merge may add no bookmarks, repeat an input, and keep the first one's properties", async () => {
  const { output } = await run([red, red], [{ op: "merge", bookmarks: false }], { preserveMetadata: true });
  expect(inspect(output).outline.map(([, page]) => page)).toEqual([1, 2, 3, 4, 5, 6]);
  expect(new Set(inspect(output).fields).size).toBe(6);
  expect(tool("pdfinfo", output)).toContain("Private author");
});

test("a merge opens locked and flawed inputs, and names the one that it warns of or fails on", async () => {
  const bytes = readFileSync(report);
  const flawed = saved(Buffer.from(bytes.toString("latin1").replace(/startxref\s+\d+/, "startxref\n7"), "latin1"));
  const locked = { path: inputPath("locked.pdf"), password: "open-sesame" };
  const scanned = [];
  const scan = async (path) => scanned.push(textOf(path));
  const { output, messages } = await run([report, locked, flawed, inputPath("sloppy.pdf")], MERGE, { scan });
  expect(inspect(output).pages).toHaveLength(10);
  // The unlocked copy and the repaired one.
  expect(scanned).toEqual([textOf(report), textOf(report)]);
  expect(messages).toEqual([
    expect.stringMatching(/locked\.pdf.*encrypted/),
    expect.stringMatching(/made\.pdf.*repaired/),
  ]);
  expect(await failure([report, locked.path], MERGE)).toMatchObject({
    code: "password_required",
    message: expect.stringContaining("locked.pdf"),
  });
  const cut = saved(bytes.subarray(0, -900), "cut.pdf");
  expect((await failure([report, cut], MERGE)).message).toMatch(/cut\.pdf.*cut off/);
});

test("a merge claims no PDF/A, a part does, and both say what they lose", async () => {
  const pdf = await PDFDocument.load(
    readFileSync((await convert(inputPath("report.docx"), "pdf", { preset: "archive" })).output),
  );
  const add = (value) => pdf.context.register(pdf.context.obj(value));
  pdf.catalog.set(
    PDFName.of("Perms"),
    pdf.context.obj({ UR3: add({ ByteRange: [0, 1, 2, 3], Contents: PDFString.of("x") }) }),
  );
  pdf.addJavaScript("start", "app.alert(1)");
  const path = saved(await pdf.save());
  const merged = await run([path, report], MERGE, { preserveMetadata: true });
  expect(merged.warnings).toEqual(["features_dropped", "signature_broken", "pdfa_dropped"]);
  expect(expanded(merged.output)).not.toContain("pdfaid");
  const parts = await run([path], [{ op: "split" }]);
  expect(parts.warnings).toEqual(["features_dropped", "signature_broken"]);
  expect(tool("pdfinfo", "-meta", parts.output)).toMatch(/part>2</);
});

test("revisions, object streams and linearized files give their newest pages", async () => {
  const original = readFileSync(report, "latin1");
  const { pages, qpdf } = inspect(report);
  const id = Number.parseInt(pages[0].object, 10);
  const page = tool("qpdf", `--show-object=${id}`, report).replace(/>>$/, "/Rotate 180 >>");
  const update = `${id} 0 obj\n${page}\nendobj\n`;
  const trailer = qpdf[1].trailer.value;
  const table = `xref\n${id} 1\n${`${original.length}`.padStart(10, "0")} 00000 n \n`;
  const previous = original.match(/(\d+)\s+%%EOF\s*$/)[1];
  const end = `trailer <</Root ${trailer["/Root"]}/Size ${trailer["/Size"]}/Prev ${previous}>>\nstartxref\n${original.length + update.length}\n%%EOF`;
  const revised = saved(Buffer.from(original + update + table + end, "latin1"));
  const packed = saved(attempt("qpdf", "--linearize", "--object-streams=generate", report, "-").bytes);
  for (const path of [revised, packed]) {
    using pdf = new PdfReader(path);
    expect(readSource(pdf).pages).toHaveLength(3);
  }
  const { output } = await run([revised, packed], MERGE);
  expect(pixels(revised).equals(pixels(report))).toBe(false);
  expect(pixels(output).equals(Buffer.concat([pixels(revised), pixels(report)]))).toBe(true);
});

test("a part looks the same, and holds nothing of the other pages", async () => {
  const { outputs, messages } = await run([red], [{ op: "split" }]);
  expect(outputs.map(({ name }) => name)).toEqual(["Red-1.pdf", "Red-2.pdf", "Red-3.pdf"]);
  expect(messages).toEqual([expect.stringContaining("attachments")]);
  expect(Buffer.concat(outputs.map(({ path }) => pixels(path))).equals(pixels(red))).toBe(true);
  for (const [at, { path }] of outputs.entries()) {
    const number = at + 1;
    const part = inspect(path);
    expect(part.outline).toEqual([[`RedMark${number}`, 1]]);
    expect(part.fields).toEqual([`field${number}=u:RedValue${number}`]);
    expect(part.links).toEqual([number === 3 ? [1] : []]);
    expect(part.pages[0].label["/St"]).toBe(number);
    const words = (expanded(path) + JSON.stringify(part.qpdf)).match(/Red[A-Za-z]*\d/g);
    expect(new Set(words)).toEqual(new Set(["Red", "RedMark", "RedAlt", "RedValue"].map((word) => word + number)));
  }
});

test("a split goes by count, by ranges or by bookmarks", async () => {
  const texts = async (files, ...steps) => (await run(files, steps)).outputs.map(({ path }) => textOf(path));
  expect(await texts([report], { op: "split", every: 2 })).toEqual(["Alpha Größe Bravo", "Charlie"]);
  expect(await texts([report], { op: "split", ranges: "3,2; 2-9" })).toEqual(["Charlie Bravo", "Bravo Charlie"]);
  const atBookmarks = { op: "split", at_bookmarks: true };
  expect(await texts([red, report], ...MERGE, atBookmarks)).toEqual([textOf(red), textOf(report)]);
  expect(await texts([red], ...MERGE, atBookmarks)).toHaveLength(3);
});

test("a split that cannot be done says why", async () => {
  const blank = await PDFDocument.create();
  blank.addPage();
  const refusal = async (path, options) => (await failure([path], [{ op: "split", ...options }])).message;
  expect(await refusal(saved(await blank.save()), { at_bookmarks: true })).toContain("no bookmarks");
  expect(await refusal(report, { ranges: "1;4-" })).toContain("ranges asks for page 4, but the document has 3 pages");
  expect(await refusal(report, { ranges: "1;;2" })).toContain("ranges must be");
  expect(await refusal(report, { every: 1, ranges: "1" })).toContain("left out when every is given");
});

test("many files merge and split with no sandbox for each", async () => {
  const before = starts;
  const { outputs } = await run(Array(40).fill(report), [...MERGE, { op: "split" }]);
  expect(outputs).toHaveLength(120);
  expect(textOf(outputs[119].path)).toBe("Charlie");
  expect(starts - before).toBeLessThan(3);
});

test("rotate adds to a page's own or inherited turn, once", async () => {
  const pdf = await PDFDocument.create();
  pdf.addPage().setRotation(degrees(270));
  pdf.addPage();
  pdf.addPage();
  pdf.catalog.Pages().set(PDFName.of("Rotate"), pdf.context.obj(90));
  const path = saved(await pdf.save());
  const turns = async (step) => tool("pdfinfo", "-l", "3", (await run([path], [step])).output).match(/(?<=rot: +)\d+/g);
  expect(await turns({ op: "rotate", angle: 180, page_range: "2,1-2" })).toEqual(["90", "270", "90"]);
  expect(await turns({ op: "rotate", angle: 90 })).toEqual(["0", "180", "180"]);
  expect((await failure([path], [{ op: "rotate" }])).message).toContain("angle is required");
});

test("facts give pages and text, or only that a password is needed", async () => {
  const blank = await PDFDocument.create();
  blank.addPage();
  expect(await facts(report)).toEqual({ format: "pdf", pages: 3, encrypted: false, has_text: true });
  expect(await facts(saved(await blank.save()))).toMatchObject({ pages: 1, has_text: false });
  expect(await facts(inputPath("restricted.pdf"))).toMatchObject({ encrypted: true, has_text: true });
  expect(await facts(inputPath("locked.pdf"))).toEqual({ format: "pdf", encrypted: true });
});

test("any value is read back as it was written", () => {
  const bytes = fc.uint8Array().map((array) => Buffer.from(array).toString("latin1"));
  const name = fc.stringMatching(/^\/[A-Za-z\d]{0,5}(#20)?$/);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      bytes.map((text) => `(${text}`),
      name,
      fc.integer().map(String),
      fc.nat().map((id) => new Reference(id)),
      fc.array(tie("value")),
      fc.dictionary(name, tie("value"), { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(value, (written) => void expect(new Parser(`${spell(written)} `).value()).toEqual(written)),
    { seed: 1 },
  );
  expect(new Parser("[(a\\101\\\n(b)\r\n) <4 1 4> /#41#2F %note\n]").value()).toEqual(["(aA(b)\n", "(A@", "/A#2f"]);
});

test("a changed byte is read or found irregular, and nothing else", () => {
  const path = join(tempDir(), "changed.pdf");
  const originals = ["disable", "generate"].map(
    (mode) => attempt("qpdf", `--object-streams=${mode}`, "--stream-data=uncompress", red, "-").bytes,
  );
  let irregular = 0;
  const byte = fc.constantFrom(...Buffer.from("0129/[]<>(R -."));
  const property = fc.property(fc.constantFrom(...originals), fc.nat(), byte, (original, at, changed) => {
    const bytes = Buffer.from(original);
    bytes[at % bytes.length] = changed;
    writeFileSync(path, bytes);
    try {
      using pdf = new PdfReader(path);
      readSource(pdf);
    } catch (error) {
      if (!(error instanceof IrregularPdf)) throw error;
      irregular++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  expect(irregular).toBeGreaterThan(50);
});
