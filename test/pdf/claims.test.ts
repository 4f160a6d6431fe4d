import { expect, test } from "bun:test";
import { documents } from "../support/document";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import * as inputs from "./pdfa-inputs";

// A result says that it is PDF/UA or an electronic invoice only while that is still so.

const accessible = await inputs.described();
const assets = [await inputs.onePage("paper", () => ({}))];
const xmpOf = (path) => tool("pdfinfo", "-meta", path);

test.each([
  { op: "metadata", title: "" },
  { op: "metadata", language: "" },
  { op: "pages", page_range: "1,1" },
  { op: "split" },
  { op: "merge" },
  { op: "watermark", image: "paper.pdf" },
])("the claim of PDF/UA goes with %j, and a warning says so", async (step) => {
  const { output, warnings } = await documents.run([accessible], [step], { assets, preserveMetadata: true });
  expect(warnings).toEqual(["pdfua_dropped"]);
  expect(xmpOf(output)).not.toContain(":part>");
  expect(xmpOf(output).includes(":case>17<")).toBe(step.op !== "merge");
});

test("the claim of PDF/UA stays with a new title and page numbers", async () => {
  const { output, warnings } = await documents.run(
    [accessible],
    [{ op: "metadata", title: "New" }, { op: "page_numbers" }],
  );
  expect(warnings).toEqual([]);
  expect(xmpOf(output)).toContain(":part>1<");
});

test.each(["split", "merge"])("an invoice is no longer marked as one after %s", async (op) => {
  const { output, warnings } = await documents.run([await inputs.invoice()], [{ op }], { preserveMetadata: true });
  expect(warnings).toEqual(["features_dropped"]);
  expect(xmpOf(output)).not.toContain("DocumentFileName");
});

test("a file that is locked again is not said to have lost its encryption", async () => {
  const steps = [{ op: "merge" }, { op: "encrypt", password: "new" }];
  expect((await documents.run([inputPath("restricted.pdf")], steps)).warnings).toEqual([]);
});
