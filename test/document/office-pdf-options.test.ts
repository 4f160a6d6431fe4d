import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { findRoute } from "../../src/catalog/routes";
import { documents } from "../support/document";
import { inputPath } from "../support/folders";
import { textOf } from "../support/pdf";
import { tool } from "../support/tools";
import { hasVerapdf, verapdf } from "../support/verapdf";
import { frame, odf, sheet, slide } from "./office-fixtures";
import { docx, field, paragraph, styled } from "./office-word";

const print = (input, options, request = {}) => documents.convert(input, "pdf", { options, ...request });
const structureOf = (path) => tool("pdfinfo", "-struct-text", path).replace(/\s+/g, " ");
const claimsPdfua = (path) => tool("pdfinfo", "-meta", path).includes("pdfuaid:part");
const objectsOf = (path) => tool("qpdf", "--json", "--json-key=qpdf", path);

const PIXELS = readFileSync(inputPath("quadrants.png")).toString("base64");
const picture = (description) =>
  frame(
    `<draw:image><office:binary-data>${PIXELS}</office:binary-data></draw:image><svg:desc>${description}</svg:desc>`,
  );
const text = (content) => `<text:p>${content}</text:p>`;
const heading = (level, content) => `<text:h text:outline-level="${level}">${content}</text:h>`;
const cell = (content, attributes = "") => `<table:table-cell ${attributes}>${text(content)}</table:table-cell>`;
const LINK = '<text:a xlink:href="https://example.com/">terms</text:a>';
const COMMENT = `<office:annotation><dc:creator>Ada Private</dc:creator>${text("Check this")}</office:annotation>`;

const REPORT = odf(
  "odt",
  `${heading(2, "Scope")}${text(`See the ${LINK}${COMMENT}<text:note text:note-class="footnote"><text:note-body>${text("Small print")}</text:note-body></text:note>`)}
  ${heading(4, "Detail")}<text:list><text:list-item>${text("Apples")}${text("किताब")}</text:list-item></text:list>
  <table:table><table:table-column table:number-columns-repeated="2"/>
  <table:table-header-rows><table:table-row>${cell("Name")}${cell("Sum")}</table:table-row></table:table-header-rows>
  <table:table-row>${cell("Both", 'table:number-columns-spanned="2"')}<table:covered-table-cell/></table:table-row></table:table>
  ${text(picture("Four squares"))}`,
  { meta: "<dc:title>Größe &amp; more</dc:title><meta:initial-creator>Ada Private</meta:initial-creator>" },
);

const WORKBOOK = odf("ods", sheet(`${cell(LINK)}<table:table-cell>${COMMENT}${text("Harbour")}</table:table-cell>`));

const notes = (words) =>
  `<presentation:notes>${frame(`<draw:text-box>${text(words)}</draw:text-box>`).replace("<draw:frame", '$& presentation:class="notes"')}</presentation:notes>`;
const SLIDE_COMMENT = `<x:annotation xmlns:x="http://openoffice.org/2009/office"><dc:creator>Ada Private</dc:creator>${text("Check this")}</x:annotation>`;
const RULE = '<draw:line svg:x1="1cm" svg:y1="9cm" svg:x2="9cm" svg:y2="9cm"/>';
const DECK = odf(
  "odp",
  slide(`Opening ${LINK}`, "", picture("Four squares") + RULE + SLIDE_COMMENT + notes("Smile")) +
    slide("Reserve", 'draw:style-name="off"', notes("Whisper")),
  {
    head: `<office:automatic-styles><style:style style:name="off" style:family="drawing-page">
      <style:drawing-page-properties presentation:visibility="hidden"/></style:style></office:automatic-styles>`,
  },
);

test("each option is offered only where it means something", () => {
  const ALL = ["tagged", "pdfua", "comments", "notes", "hidden_slides", "update_indexes"];
  const offered = (source, target) =>
    ALL.filter((key) => findRoute(source, target).options.some((each) => each.key === key));
  expect(offered("docx", "pdf")).toEqual(["tagged", "pdfua", "comments", "update_indexes"]);
  expect(offered("pptx", "pdf")).toEqual(["tagged", "pdfua", "comments", "notes", "hidden_slides"]);
  expect(offered("xlsx", "pdf")).toEqual(["tagged", "pdfua", "comments"]);
  expect(offered("csv", "pdf")).toEqual(["tagged", "pdfua"]);
  expect(offered("pptx", "zip")).toEqual(["notes", "hidden_slides"]);
  expect([...offered("docx", "odt"), ...offered("pdf", "pdf")]).toEqual([]);
});

test.if(hasVerapdf)("a text, a sheet and slides become PDF/UA, also as PDF/A and with chosen pages", async () => {
  const options = { pdfua: true, comments: true };
  const results = [
    await print(REPORT, options, { preset: "archive" }),
    await print(WORKBOOK, options, { inputName: "Budget 2.ods" }),
    await print(DECK, { ...options, hidden_slides: true, notes: true, page_range: "1,3-4" }, { preset: "linearize" }),
  ];
  const [report, workbook, deck] = results.map(({ output }) => output);
  expect(results.flatMap(({ messages }) => messages)).toEqual([]);
  const verdicts = await Promise.all([verapdf([report, workbook, deck], "ua1"), verapdf([report], "2b")]);
  expect(verdicts.flat().flatMap(({ failures }) => failures)).toEqual([]);

  expect(tool("pdfinfo", report)).toMatch(/Title: +Größe & more\n/);
  expect(tool("pdfinfo", workbook)).toMatch(/Title: +Budget 2\n/);
  expect(structureOf(report)).toMatch(/H1 .*"Scope".* H2 .*"Detail".*"Apples".* TH: .*"Name"/);
  expect(objectsOf(report)).toMatch(/"\/Alt": "u:Four squares",\s+"\/K": \[\s+\d/);
  expect(structureOf(workbook)).toContain("Harbour");
  for (const path of [report, workbook, deck]) {
    expect(objectsOf(path)).toContain("Check this");
    expect(objectsOf(path) + tool("pdfinfo", "-meta", path)).not.toContain("Ada Private");
  }
});

test("a picture without a description is named, and PDF/UA is not claimed", async () => {
  const { output, warnings, messages } = await print(odf("odt", text(`Logo${picture("")}`)), { pdfua: true });
  expect(warnings).toEqual(["pdfua_not_met"]);
  expect(messages[0]).toMatch(/no description.* on page 1\.$/);
  expect(claimsPdfua(output)).toBe(false);
  expect(tool("pdfinfo", output)).toMatch(/Tagged: +yes/);
});

test("tagged gives tags, and neither the claim, the title nor the comments", async () => {
  const { output, warnings } = await print(REPORT, { tagged: true });
  expect(warnings).toEqual([]);
  expect(structureOf(output)).toContain('"Apples"');
  expect(claimsPdfua(output)).toBe(false);
  expect(objectsOf(output)).not.toMatch(/Größe|Check this/);
});

test.each([
  [{ hidden_slides: true }, "Opening terms Reserve", []],
  [{ notes: true }, "Opening terms Smile", ["pages_dropped"]],
  [{ notes: true, hidden_slides: true }, "Opening terms Reserve Smile Whisper", []],
  [{}, "Opening terms", ["pages_dropped"]],
])("slides with %j show %s", async (options, words, expected) => {
  const { output, warnings } = await print(DECK, options);
  expect(textOf(output)).toBe(words);
  expect(warnings).toEqual(expected);
  expect(tool("pdfinfo", output)).toMatch(/Tagged: +no/);
});

const entry = (words) => `<w:p><w:r><w:t>${words}</w:t><w:tab/><w:t>7</w:t></w:r></w:p>`;
const STALE_LIST = paragraph(field('TOC \\o "1-3" \\h', `</w:p>${entry("Outdated")}${entry("Apples")}<w:p>`));
const STYLES = '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>';

test("update_indexes rebuilds a stale contents list, whose old words are not missed", async () => {
  const chapters = ["Apples", "Beans"].map((name) => paragraph(styled("Heading1"), name)).join("");
  const input = docx(paragraph("Report") + STALE_LIST + chapters, { styles: STYLES });
  const { output, warnings } = await print(input, { update_indexes: true });
  expect(textOf(output)).toMatch(/^Report Apples[. ]+1 Beans[. ]+1 Apples Beans$/);
  expect(warnings).toEqual([]);
});

test("update_indexes keeps a contents list for which the text has no headings", async () => {
  const input = docx(paragraph("Report") + STALE_LIST + paragraph("Apples"));
  const { output, warnings } = await print(input, { update_indexes: true });
  expect(textOf(output)).toBe(textOf((await print(input, {})).output));
  expect(textOf(output)).toContain("Outdated");
  expect(warnings).toEqual(["index_not_updated"]);
});
