import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readToUnicode } from "../../src/engines/pdf/edit/worker/pdfa/fonts/unicode";
import { toUnicodeMap } from "../../src/engines/pdf/worker/to-unicode";
import { documents } from "../support/document";
import { inputPath } from "../support/folders";
import { book, saved, textOf } from "../support/pdf";
import { attempt, tool } from "../support/tools";
import { failuresByClaim, hasVerapdf } from "../support/verapdf";
import * as inputs from "./pdfa-inputs";

const PDFUA = { op: "pdfua", language: "en" };
const claimsPdfua = (path) => tool("pdfinfo", "-meta", path).includes("pdfuaid:part");

/** Chromium draws translucent text in a form with marks of its own, and an emoji in a Type 3 font. */
const PAGE = `<!doctype html><html lang="de"><meta charset="utf-8"><title>Page</title>
  <h2>Heading</h2><p>An office <a href="https://example.org/">link</a> नमस्ते 報告 😀</p><p style="opacity: 0.5">Faint</p>
  <table><tr><th>Head<th>Row<tr><td>Short</table>`;

test.skipIf(!hasVerapdf)("tagged and untagged files become valid PDF/UA, and keep their text and tags", async () => {
  const page = await documents.run([saved(PAGE, "page.html")], [{ op: "pdfa", level: "2u" }, { op: "pdfua" }]);
  const tags = attempt("pdfinfo", "-struct-text", page.output).out;
  for (const kept of ["H1", "TH", "Link", "Heading"]) expect(tags).toContain(kept);

  const form = await inputs.interactive();
  const untagged = await documents.run([form], [PDFUA]);
  expect([page.warnings, untagged.warnings]).toEqual([[], ["tags_guessed"]]);
  expect(textOf(untagged.output)).toBe(textOf(form));
  const tagged = await documents.run([await book("Red")], [PDFUA, { op: "watermark", text: "Draft" }]);

  expect(await failuresByClaim([page.output, untagged.output, tagged.output])).toEqual([
    { "pdf/a-2u": [], "pdf/ua-1": [] },
    { "pdf/ua-1": [] },
    { "pdf/ua-1": [] },
  ]);
});

test("what only the author can supply is named, and nothing is claimed", async () => {
  const input = await inputs.graphics();
  const { output, messages } = await documents.run([input], [{ op: "pdfua" }]);
  expect(messages.join()).toMatch(/which language it is in; a picture.* has no description .* on page 1/);
  expect(claimsPdfua(output)).toBe(false);
  const strict = await documents.run([await inputs.japanese()], [{ ...PDFUA, strict: true }]).catch((error) => error);
  expect([strict.code, strict.message]).toEqual(["not_conformant", expect.stringContaining("not embedded")]);
});

test("a PDF 2.0 becomes 1.7, as the standard asks, and is still locked", async () => {
  const input = saved("");
  tool("qpdf", "--force-version=2.0", inputPath("report.pdf"), input);
  const { output } = await documents.run([input], [PDFUA, { op: "encrypt", password: "open" }]);
  expect(tool("pdfinfo", "-upw", "open", output)).toMatch(/Tagged: +yes.*AES-256.*PDF version: +1\.7/s);
});

test("a result that gains a font and a lock is not said to have lost its text", async () => {
  const { warnings } = await documents.run([await inputs.interactive()], [PDFUA, { op: "encrypt", password: "open" }]);
  expect(warnings).toEqual(["tags_guessed"]);
});

test("tags that lead in a circle are left as they are", async () => {
  const objects = "1 0 obj<</Type/Catalog/Pages 2 0 R/StructTreeRoot<</K 4 0 R>>>>endobj 4 0 obj<</S/P/K 4 0 R>>endobj";
  const pages =
    "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj 3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>endobj";
  const body = `${objects} ${pages}`.replace(/ ?endobj ?/g, "\nendobj\n").replaceAll("obj<", "obj\n<");
  const input = saved(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n`);
  const { output, messages } = await documents.run([input], [PDFUA]);
  expect(messages.join()).toContain("its tags are damaged");
  expect(claimsPdfua(output)).toBe(false);
});

test("a font's table of texts is read back, in pairs and in ranges", () => {
  const entry = fc.tuple(fc.nat(0xffff), fc.string({ unit: "grapheme", minLength: 1, maxLength: 3 }));
  const property = fc.property(fc.array(entry), (entries) => {
    const texts = new Map(entries);
    expect(readToUnicode(toUnicodeMap(texts, 2), new Set(texts.keys()))).toEqual(texts);
  });
  fc.assert(property, { seed: 17, numRuns: 100 });
  const ranges = "beginbfrange <01> <03> <0041> <04> <05> [<0066006C> <0058>] <06> <FFFFFFFF> <0030> endbfrange";
  expect([...readToUnicode(ranges, new Set([2, 4, 5, 7])).values()]).toEqual(["B", "fl", "X", "1"]);
});
