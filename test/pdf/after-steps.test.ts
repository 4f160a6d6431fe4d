import { beforeAll, describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { PDFDocument } from "pdf-lib";
import { documents } from "../support/document";
import { saved } from "../support/pdf";

// What a job says about a file that an earlier step has made.

async function note(name, text = "Words") {
  const pdf = await PDFDocument.create();
  pdf.addPage([200, 200]).drawText(text, { size: 1, lineHeight: 0.5, y: 195 });
  return saved(await pdf.save(), name);
}

const notes = [await note("first.pdf"), await note("second.pdf")];

describe("after merge", () => {
  const mark = { op: "watermark", text: "Draft", font: "No Such Family" };

  test("a warning names the merged file, or the part that was made of it", async () => {
    const whole = await documents.run(notes, [{ op: "merge" }, { op: "pages", page_range: "2" }, mark]);
    expect(whole.messages).toEqual([expect.stringMatching(/^The merged file: The font/)]);
    const parts = await documents.run(notes, [{ op: "merge" }, { op: "split", ranges: "2" }, mark]);
    expect(parts.messages).toEqual([expect.stringMatching(/^"first-1.pdf": The font/)]);
  });

  test("so does an error", async () => {
    const run = documents.run(notes, [{ op: "merge" }, { op: "rotate", angle: 90, page_range: "3" }]);
    await expect(run).rejects.toThrow("Step 2 (rotate) failed on the merged file.");
  });
});

describe("after compress with max_mb", () => {
  // A page of some 12 KB that cannot be packed, and a size that leaves 1 KB to spare.
  const filler = Array.from({ length: 370 }, (_, at) => Bun.SHA256.hash(`${at}`, "hex")).join("\n");
  let input = "";
  let max_mb = 0;
  beforeAll(async () => {
    input = await note("full.pdf", filler);
    max_mb = (statSync((await documents.run([input], [{ op: "compress" }])).output).size + 1000) / 2 ** 20;
  });

  test("a step that takes the file past that size gives one warning", async () => {
    const steps = [{ op: "compress", max_mb }, { op: "pdfa" }, { op: "pages", page_range: "1" }];
    const { output, messages } = await documents.run([input], steps);
    expect(statSync(output).size).toBeGreaterThan(max_mb * 2 ** 20);
    expect(messages.filter((message) => message.includes("max_mb"))).toEqual([
      expect.stringContaining("It met max_mb"),
    ]);
  });

  test("a step that stays within it gives none", async () => {
    const steps = [
      { op: "compress", max_mb },
      { op: "rotate", angle: 90 },
    ];
    expect((await documents.run([input], steps)).warnings).toEqual([]);
  });
});
