import { expect, test } from "bun:test";
import { degrees, PDFDocument, rgb } from "pdf-lib";
import { BLUE, expectColour, failure, LIME, look, RED, WHITE } from "../image/rig";
import { documents } from "../support/document";
import { saved } from "../support/pdf";
import { tool } from "../support/tools";
import { odf } from "./office-fixtures";
import { docx, paragraph } from "./office-word";

const picture = (input, options, to = "png") => documents.convert(input, to, { options });

/** A page of 200 by 100 points as it is stored, and of 100 by 200 as it is shown: red above blue. */
async function turnedPdf() {
  const pdf = await PDFDocument.create();
  const page = pdf.addPage([300, 300]);
  page.drawRectangle({ x: 50, y: 50, width: 100, height: 100, color: rgb(1, 0, 0) });
  page.drawRectangle({ x: 150, y: 50, width: 100, height: 100, color: rgb(0, 0, 1) });
  page.setCropBox(50, 50, 200, 100);
  page.setRotation(degrees(90));
  return saved(await pdf.save());
}

test.each([
  ["png", { width: 33 }, "33x66", RED, BLUE],
  ["webp", { height: 301, dpi: 10 }, "151x301", RED, BLUE],
  ["jpg", { width: 80, height: 80 }, "40x80", RED, BLUE],
  ["png", { width: 80, height: 80, fit: "outside" }, "80x160", RED, BLUE],
  ["png", { width: 80, height: 60, fit: "cover" }, "80x60", RED, RED],
  ["png", { width: 80, height: 30, fit: "fill" }, "80x30", RED, BLUE],
  ["jpg", { width: 200, height: 80, fit: "contain", grayscale: true }, "200x80", WHITE, WHITE],
])("a turned and cropped page becomes a %s with %j", async (to, options, size, topLeft, bottomRight) => {
  const shown = look((await picture(await turnedPdf(), options, to)).output);
  expect(shown.size).toBe(size);
  expectColour(shown.at(0.05, 0.05), topLeft);
  expectColour(shown.at(0.95, 0.95), bottomRight);
});

test("a size beyond the server's limit is refused", async () => {
  const refusal = await failure(picture(await turnedPdf(), { width: 30_000 }));
  expect([refusal.code, refusal.message]).toEqual(["limit_exceeded", expect.stringContaining("smaller width")]);
});

test("a document's pages are numbered as in its PDF, without the blank one before a chapter", async () => {
  const chapter = (fill) =>
    paragraph(
      `<w:pPr><w:shd w:val="clear" w:fill="${fill}"/><w:spacing w:line="9000" w:lineRule="exact"/>
        <w:sectPr><w:type w:val="oddPage"/></w:sectPr></w:pPr>`,
      "Chapter",
    );
  const book = docx(chapter("FF0000") + chapter("00FF00") + chapter("0000FF"));
  const first = await picture(book, { width: 100 });
  expectColour(look(first.output).at(0.7, 0.3), RED);

  // The chosen page must not stay with LibreOffice for its next export.
  const whole = await documents.convert(book, "pdf");
  const count = Number(/Pages: +(\d+)/.exec(tool("pdfinfo", whole.output))[1]);
  expect(count).toBeGreaterThanOrEqual(3);
  expect(first.messages).toEqual([expect.stringContaining(`Only page 1 was converted, out of ${count} pages`)]);

  const third = await picture(book, { width: 100, page_range: "3" });
  expectColour(look(third.output).at(0.7, 0.3), BLUE);
  expect(third.warnings).toEqual([]);
  expect((await failure(picture(book, { page_range: `${count + 1}` }))).code).toBe("invalid_range");
});

test("hidden slides are not counted, unless they are asked for", async () => {
  const style = (name, colour, more = "") => `<style:style style:name="${name}" style:family="drawing-page">
    <style:drawing-page-properties draw:fill="solid" draw:fill-color="${colour}" ${more}/></style:style>`;
  const styles =
    style("a", "#ff0000", 'presentation:visibility="hidden"') + style("b", "#00ff00") + style("c", "#0000ff");
  const slides = ["a", "b", "c"].map((name) => `<draw:page draw:style-name="${name}"/>`).join("");
  const deck = odf("odp", slides, { head: `<office:automatic-styles>${styles}</office:automatic-styles>` });
  for (const [options, colour] of [
    [{}, LIME],
    [{ page_range: "2" }, BLUE],
    [{ hidden_slides: true }, RED],
  ]) {
    expectColour(look((await picture(deck, { width: 40, ...options })).output).at(0.5, 0.5), colour);
  }
});

test("a workbook's later page is that of its PDF", async () => {
  const rows =
    '<table:table-row table:number-rows-repeated="70"><table:table-cell><text:p>Row</text:p></table:table-cell></table:table-row>';
  const workbook = odf("ods", `<table:table table:name="One">${rows}</table:table>`);
  const whole = await documents.convert(workbook, "pdf");
  const options = { page_range: "2", width: 200 };
  const [direct, printed] = [await picture(workbook, options), await picture(whole.output, options)];
  tool("compare", "-metric", "AE", direct.output, printed.output, "null:");
  expect((await failure(picture(workbook, { page_range: "3" }))).message).toContain("has 2 pages");
});
