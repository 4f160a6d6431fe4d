import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { compareWithInput, readInputWords } from "../../src/engines/libreoffice/worker/compare";
import { readWords } from "../../src/readers/words";
import { documents } from "../support/document";
import { edited, frame, odf, sheet, slide, written } from "./office-fixtures";

const input = (name) => join(import.meta.dir, "../inputs", name);
const formatOf = (path) => path.split(".").at(-1);
const run = (text, format = "") => `<w:r><w:rPr>${format}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const mark = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
const field = (code, result) =>
  `${mark("begin")}<w:r><w:instrText>${code}</w:instrText></w:r>${mark("separate")}${run(result)}${mark("end")}`;
const docx = (runs) =>
  edited(input("report.docx"), {
    "word/document.xml": (xml) => xml.replace(/<w:body>.*<\/w:body>/s, `<w:body><w:p>${runs}</w:p></w:body>`),
  });

/** The warnings for a result that may have been made from something else. */
async function warningsFor(source, result) {
  const warnings = [];
  const reading = await readInputWords({ input: source }, { format: formatOf(source) });
  const job = { input: result, warn: (code, message) => warnings.push(`${code}: ${message}`) };
  await compareWithInput(job, { input: reading, target: formatOf(result), excused: [], lacksFont: false });
  return warnings.join("\n");
}

describe("a result that differs from its input", () => {
  test.each(["pdf", "docx", "odt", "rtf", "txt", "html", "epub"])("%s: only the lost words are quoted", async (to) => {
    const { output, warnings } = await documents.convert(docx(run("Dear café, paid")), to);
    expect(warnings).not.toContain("content_missing");
    const fuller = docx(run("Dear café, paid paid ") + field("IF 1 = 1 yes", "Madam") + field("DATE", "Monday"));
    expect(await warningsFor(fuller, output)).toEndWith('result: "paid", "Madam" in the body.');
  });

  test("an equation is named, and deleted text is not expected", async () => {
    const source = docx(`<w:del>${run("gone")}</w:del><m:oMath><m:r><m:t>v=731</m:t></m:r></m:oMath>`);
    expect(await warningsFor(source, written("a.txt", "very little"))).toEndWith('result: "v", "731" in an equation.');
  });

  test("hidden text that comes out is reported without being quoted", async () => {
    const source = docx(run("Question ") + run("answer", "<w:vanish/>"));
    expect(await warningsFor(source, written("a.txt", "Question"))).toBe("");
    expect(await warningsFor(source, written("a.txt", "Question answer"))).toBe(
      "hidden_text_shown: The result shows text that was hidden in the body.",
    );
  });

  test("slides and sheets are counted and named", async () => {
    const { output } = await documents.convert(odf("odp", slide("first")), "pdf");
    expect(await warningsFor(odf("odp", slide("first") + slide("second")), output)).toMatch(
      /1 of the 2 slides.*"second" in slide 2/,
    );
    expect(await warningsFor(input("two-sheets.xlsx"), odf("ods", sheet("")))).toMatch(
      /1 of the \d sheets.* in sheet "/,
    );
  });

  test("a conversion warns of text that its frame cuts off", async () => {
    const lines = `${"<text:p>line</text:p>".repeat(30)}<text:p>overboard</text:p>`;
    const source = odf("odt", `<text:p>Body${frame(`<draw:text-box>${lines}</draw:text-box>`)}</text:p>`);
    const { warnings, messages } = await documents.convert(source, "pdf");
    expect(messages[warnings.indexOf("content_missing")]).toContain('"overboard" in a text box');
  });
});

test("shaping, capitals and line breaks raise no alarm", async () => {
  const text = "office Straße co\u00adoperate שלום עולם السلام عليكم हिन्दी किताब 日本語のテキスト ภาษาไทยน้ำ 한국어 ";
  const source = docx(run(text) + run(text, "<w:caps/>") + run(text, "<w:smallCaps/>") + run("abcdefg".repeat(900)));
  expect((await documents.convert(source, "pdf")).warnings).not.toContain("content_missing");
});

test("a file that cannot be read is not compared", async () => {
  const locked = written("locked.docx", "no zip");
  expect(await readInputWords({ input: locked }, { format: "docx" })).toBeUndefined();
  expect(await warningsFor(input("report.docx"), written("a.pdf", "no PDF"))).toBe("");
});

test("any text written as RTF escapes is read back", async () => {
  const roundTrip = fc.asyncProperty(fc.string({ unit: "grapheme", minLength: 1 }), async (text) => {
    const escapes = text.split("").map((unit) => `\\u${(unit.charCodeAt(0) << 16) >> 16}\\'3f`);
    const reading = await readWords(written("a.rtf", `{\\rtf1{\\*\\other no}${escapes.join("")}}`), "rtf", 10_000);
    expect(reading.passages.map((passage) => passage.text)).toEqual([text]);
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 40 });
});
