import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { PDFDocument, PDFName, PDFString } from "pdf-lib";
import { documents } from "../support/document";
import { book, featuresOf, saved } from "../support/pdf";
import { attempt } from "../support/tools";

// Every operation changes only what it is asked to. A book is tagged, has a form, and has turned, cropped and larger pages.

/** Each step, with the features that it is there to change. */
const EDITS = [
  [{ op: "attach", files: "more.txt" }, ["attachments"]],
  [{ op: "compress" }, []],
  [{ op: "encrypt", owner_password: "owner" }, []],
  [{ op: "flatten" }, ["fields"]],
  [{ op: "metadata", title: "New" }, []],
  [{ op: "ocr" }, []],
  [{ op: "page_numbers" }, []],
  [{ op: "pdfa", level: "3b" }, []],
  [{ op: "rotate", angle: 90 }, ["turns"]],
  [{ op: "watermark", text: "Draft" }, []],
];

const assets = [saved("More", "more.txt")];
const plain = await book("Red");
const before = featuresOf(plain);

/** An invisible signature. Nothing here checks the digest, so it needs none. */
async function signed(path) {
  const pdf = await PDFDocument.load(readFileSync(path));
  const signature = pdf.context.register(pdf.context.obj({ ByteRange: [0, 1, 2, 3], Contents: PDFString.of("x") }));
  pdf.catalog.set(PDFName.of("Perms"), pdf.context.obj({ UR3: signature }));
  return saved(await pdf.save({ useObjectStreams: false }));
}

const unpacked = attempt("qpdf", "--qdf", "--object-streams=disable", plain, "-").bytes;
const locked = attempt("qpdf", "--encrypt", "open", "own", "256", "--", await signed(plain), "-").bytes;
const damaged = Buffer.from(unpacked.toString("latin1").replace(/startxref\n\d+/, "startxref\n7"), "latin1");

const INPUTS = {
  "a locked and signed": [{ path: saved(locked), password: "open" }, ["encryption_removed", "signature_broken"]],
  "a damaged": [saved(damaged), ["input_repaired"]],
};

test("a book has every feature that is compared", () => {
  for (const [name, feature] of Object.entries(before)) expect(feature.length, name).toBeGreaterThan(0);
  expect(before.tags).toContain("Red2");
});

describe.each(Object.keys(INPUTS))("%s book", (kind) => {
  const [input, expectedWarnings] = INPUTS[kind];

  test.each(EDITS.map(([step, changes]) => [step.op, step, changes]))(
    "keeps all else through %s",
    async (op, step, changes) => {
      const { output, warnings } = await documents.run([input], [step], { assets });
      const after = featuresOf(output);
      for (const feature of changes) expect(after[feature], feature).not.toEqual(before[feature]);
      const unchanged = Object.keys(before).filter((feature) => !changes.includes(feature));
      for (const feature of unchanged) expect(after[feature], feature).toEqual(before[feature]);
      expect(warnings.sort()).toEqual(
        expectedWarnings.filter((code) => op !== "encrypt" || code !== "encryption_removed"),
      );
    },
  );
});
