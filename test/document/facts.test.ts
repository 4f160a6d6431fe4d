import { expect, test } from "bun:test";
import { documents } from "../support/document";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import { frame, odf, resaved, sheet, slide, written } from "./office-fixtures";

const { facts, convert } = documents;
const pagesOf = (pdf) => Number(tool("qpdf", "--show-npages", pdf));

test("a text document has as many pages as it prints", async () => {
  const long = odf("odt", "<text:p>A line</text:p>".repeat(400));
  const pages = pagesOf((await convert(long, "pdf")).output);
  expect(pages).toBeGreaterThan(3);
  expect(await facts(long)).toEqual({ format: "odt", pages, has_text: true, encrypted: false });
  expect(await facts(odf("odt", "<text:p/>"))).toMatchObject({ pages: 1, has_text: false });
});

test("text counts in a table or a text box too", async () => {
  const table = sheet("<table:table-cell><text:p>Inside</text:p></table:table-cell>").replace(
    ">",
    "><table:table-column/>",
  );
  const box = `<text:p>${frame("<draw:text-box><text:p>Inside</text:p></draw:text-box>")}</text:p>`;
  for (const body of [table, box]) expect((await facts(odf("odt", body))).has_text).toBe(true);
});

test("slides are counted, and a workbook's sheets are named", async () => {
  expect(await facts(odf("odp", slide("") + slide("Two")))).toMatchObject({ pages: 2, has_text: true });
  expect(await facts(odf("odp", slide("")))).toMatchObject({ pages: 1, has_text: false });
  const empty = odf("ods", sheet("<table:table-cell/>"));
  expect(await facts(empty)).toEqual({ format: "ods", sheets: ["One"], has_text: false, encrypted: false });
  const workbook = inputPath("two-sheets.xlsx");
  const names = [...tool("bsdtar", "-xOf", workbook, "xl/workbook.xml").matchAll(/<sheet [^>]*?name="([^"]*)"/g)];
  expect(await facts(workbook)).toMatchObject({ sheets: names.map(([, name]) => name), has_text: true });
});

test("a locked file says only that it is locked", async () => {
  const locked = await resaved(inputPath("report.docx"), "doc", { FilterName: "MS Word 97", Password: "sesame" });
  expect(await facts(locked)).toEqual({ format: "doc", encrypted: true });
});

test.each([
  ["txt", "Words", " \n"],
  ["md", "# Words", ""],
  ["html", "<p>Words</p>", "<script>words()</script><p>&nbsp;</p>"],
  ["csv", "a,b", ",,\n"],
  ["tsv", "a\tb", "\t\n"],
])("%s says whether it has text", async (format, filled, blank) => {
  expect(await facts(written(`a.${format}`, filled))).toEqual({ format, has_text: true, encrypted: false });
  expect(await facts(written(`a.${format}`, blank))).toEqual({ format, has_text: false, encrypted: false });
});
