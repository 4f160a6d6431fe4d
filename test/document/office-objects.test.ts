import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { readWords } from "../../src/readers/words";
import { documents } from "../support/document";
import { inputPath } from "../support/folders";
import { edited, written } from "./office-fixtures";

// Objects that stand beside a document's text are kept, or their loss is warned of once.

const { convert } = documents;

test("a file that is embedded as an icon is warned of where only the icon is left", async () => {
  const input = inputPath("embedded.docx");
  expect((await convert(input, "pdf")).messages).toEqual([expect.stringMatching(/^Embedded files.*: 1\.$/)]);
  expect((await convert(input, "odt")).warnings).toEqual([]);
  const shown = edited(input, { "word/document.xml": (xml) => Buffer.from(xml.replace('"Icon"', '"Content"')) });
  expect((await convert(shown, "pdf")).warnings).toEqual([]);
});

test("a slide's embedded file counts as an attachment if it is shown as an icon", async () => {
  const frames = ["1", "0"].map((icon) => `<p:graphicFrame><p:oleObj showAsIcon="${icon}"/></p:graphicFrame>`);
  const input = edited(inputPath("slides.pptx"), {
    "ppt/slides/slide1.xml": (xml) => Buffer.from(xml.replace("</p:spTree>", `${frames.join("")}$&`)),
  });
  expect((await readWords(input, "pptx", 2 ** 20)).attachments).toBe(1);
});

test("a waterfall chart, which LibreOffice cannot draw, is warned of", async () => {
  const { messages } = await convert(inputPath("waterfall.xlsx"), "pdf");
  expect(messages).toEqual([expect.stringMatching(/waterfall.*left out: 1\.$/)]);
});

test("SmartArt that becomes a picture is not called missing", async () => {
  expect((await convert(inputPath("smartart.docx"), "odt")).warnings).toEqual([]);
});

test("a header's text box that txt cannot hold is warned of once", async () => {
  expect((await convert(inputPath("watermark.docx"), "txt")).warnings).toEqual(["images_dropped"]);
});

// The file also has an endnote in columns, which some versions of LibreOffice crash on closing.
test.each(["txt", "html"])("ruby follows its word in %s", async (target) => {
  const { output, warnings } = await convert(inputPath("notes.docx"), target);
  expect(readFileSync(output, "utf8")).toContain("Basis(reading)");
  expect(warnings).toEqual([]);
});

test("ruby in the middle of a word is not called missing", async () => {
  const input = edited(inputPath("notes.docx"), {
    "word/document.xml": (xml) =>
      Buffer.from(xml.replace(/<w:endnoteReference[^>]*>|(?<=<\/w:ruby>)/g, "<w:t>ab</w:t>")),
  });
  const { output, warnings } = await convert(input, "txt");
  expect(readFileSync(output, "utf8")).toContain("twoabBasis(reading)ab");
  expect(warnings).toEqual([]);
});

test("txt keeps a note's mark apart from a number, and warns of comments", async () => {
  const rtf = String.raw`{\rtf1\ansi It costs 5{\super\chftn}{\footnote\pard\chftn Net} euros{\*\atnid A}{\*\atnauthor Ann}\chatn{\*\annotation\pard Sure?}\par}`;
  const { output, warnings } = await convert(written("price.rtf", rtf), "txt");
  expect(readFileSync(output, "utf8")).toBe("It costs 5[1] euros\n\n[1] Net\n");
  expect(warnings).toEqual(["comments_dropped"]);
});
