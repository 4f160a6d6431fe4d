import { expect, test } from "bun:test";
import { PDFDocument } from "pdf-lib";
import sharp from "sharp";
import { surerWords } from "../../src/engines/pdf/ocr/worker/second-reading";
import { documents } from "../support/document";
import { saved } from "../support/pdf";
import { drawingOf, SCAN } from "../support/scans";
import { tool } from "../support/tools";

const LINES = [
  "Abernethy and Fairbairn will still fill the",
  "northern millrace, until Villanueva returns",
  "with invoice 48315 from Wollongong.",
  "Their liability is limited to filling it, as",
  "Lindqvist informed Marchetti in writing.",
];

test("words that one reading gets wrong on a blurred scan are mended, and keep their order", async () => {
  const looks = [
    { font: "Liberation Serif", sigma: 3 },
    { font: "Liberation Serif", sigma: 3.4 },
    { font: "Liberation Sans", sigma: 3.2 },
  ];
  const pdf = await PDFDocument.create();
  for (const { font, sigma } of looks) {
    const drawn = sharp(Buffer.from(drawingOf(LINES, { font })), { density: SCAN.dpi });
    const jpeg = await drawn.blur({ sigma, minAmplitude: 0.01 }).toColourspace("b-w").jpeg({ quality: 85 }).toBuffer();
    const size = { width: SCAN.width, height: SCAN.height };
    pdf.addPage([size.width, size.height]).drawImage(await pdf.embedJpg(new Uint8Array(jpeg)), size);
  }
  const { output } = await documents.run([saved(await pdf.save())], [{ op: "ocr" }]);
  const found = tool("pdftotext", "-raw", output, "-").match(/\S+/g);
  const truth = looks.flatMap(() => LINES.join(" ").split(" "));
  expect(found).toHaveLength(truth.length);
  // One reading alone gets eight wrong.
  expect(found.filter((word, at) => word !== truth[at]).length).toBeLessThanOrEqual(3);
});

const word = (text, left, right, confidence) => ({ text, left, right, top: 0, bottom: 10, confidence });

test.each([
  ["a surer word replaces", [word("Iist", 0, 40, 50)], [word("list", 1, 41, 90)], "list"],
  ["one that is hardly surer does not", [word("list", 0, 40, 50)], [word("Iist", 1, 41, 53)], "list"],
  [
    "a split word is joined",
    [word("har", 0, 30, 40), word("bour", 32, 70, 90)],
    [word("harbour", 0, 70, 90)],
    "harbour",
  ],
  ["joined words are split", [word("tothe", 0, 60, 40)], [word("to", 0, 20, 90), word("the", 30, 60, 90)], "to the"],
  ["a missed word stays", [word("to", 0, 20, 10), word("go", 30, 50, 10)], [word("to", 0, 20, 90)], "to go"],
  ["a part does not replace the whole", [word("harbour", 0, 70, 40)], [word("har", 0, 30, 95)], "harbour"],
  ["a word from elsewhere is not added", [word("to", 0, 20, 40)], [word("FAX", 50, 80, 95)], "to"],
])("of two readings, %s", (_, first, second, wanted) => {
  expect(surerWords(first, second).map(({ text }) => text)).toEqual(wanted.split(" "));
});
