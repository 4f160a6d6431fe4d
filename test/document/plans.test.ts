import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { documents } from "../support/document";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import { written } from "./office-fixtures";

async function secondsGrantedToLibreOffice(path, target) {
  const { plan } = documents.catalog.accept({ sourceMime: Bun.file(path).type.split(";")[0], target }, true);
  let files = [{ path, name: "input", format: path.split(".").at(-1), madeHere: false }];
  let granted = 0;
  for (const stage of plan) {
    const context = {
      workDir: documents.scratch.create("job"),
      signal: new AbortController().signal,
      progress() {},
      assets: [],
      warn() {},
      hasWarned: () => false,
      extendTimeout(seconds) {
        if (stage.operation.id === "libreoffice.export") granted += seconds;
      },
    };
    const produced = await documents.engines.run(stage, files, context);
    files = produced.map((file) => ({ ...file, name: "input", madeHere: true }));
  }
  return granted;
}

test("LibreOffice gets more time for each page of a PDF, and for a large table", async () => {
  const pdf = written("report.pdf", readFileSync(inputPath("report.pdf")));
  expect(await secondsGrantedToLibreOffice(pdf, "docx")).toBe(2 * Number(tool("qpdf", "--show-npages", pdf)));
  expect(await secondsGrantedToLibreOffice(written("a.csv", "1,2,3,4,5\n".repeat(4000)), "ods")).toBe(2);
});

test.each(["md", "csv"])("the name of a %s file reaches the last stage", async (source) => {
  const { outputs, output } = await documents.convert(written(`a.${source}`, "a,b"), "html", { inputName: "Sales.v2" });
  expect(outputs.map(({ name }) => name)).toEqual(["Sales.v2.html"]);
  expect(readFileSync(output, "utf8")).toContain("<title>Sales</title>");
});
