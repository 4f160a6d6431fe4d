import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCatalog } from "../../src/catalog/catalog";
import { engineRig } from "../support/converter";
import { inputPath, tempDir } from "../support/folders";
import { attempt, tool } from "../support/tools";

const { convert, run, catalog } = await engineRig();
const TO_PDF = { sourceMime: "image/svg+xml", target: "pdf" };
const WORDS = '<text x="20" y="60" font-size="20">Größe 42</text>';

function file(name, content) {
  const path = join(tempDir("svg"), name);
  writeFileSync(path, content);
  return path;
}

const drawing = (body, size = 'width="300" height="100"') =>
  file("drawing.svg", `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${body}</svg>`);
const textOf = (path) => tool("pdftotext", path, "-").trim();
const pictureCount = (path) => tool("pdfimages", "-list", path).trim().split("\n").length - 2;

function pageOf(path) {
  const info = tool("pdfinfo", path);
  const [width, height] = /Page size: +([\d.]+) x ([\d.]+)/.exec(info).slice(1).map(Number);
  return { pages: Number(/Pages: +(\d+)/.exec(info)[1]), width, height };
}

function colourAt(path, x, y) {
  const pixel = ["-r", "72", "-x", `${x}`, "-y", `${y}`, "-W", "1", "-H", "1"];
  return [...attempt("pdftoppm", ...pixel, path).bytes.subarray(-3)];
}

test.each(["web", "high", "lossless"])("a drawing stays shapes and text with the preset %s", async (preset) => {
  const input = drawing(`<rect x="200" y="50" width="100" height="50" fill="red"/>${WORDS}`);
  const { output, warnings } = await convert(input, "pdf", { preset });
  expect(warnings).toEqual([]);
  expect(textOf(output)).toBe("Größe 42");
  expect(pictureCount(output)).toBe(0);
  expect(colourAt(output, 298, 98)).toEqual([255, 0, 0]);
  expect(colourAt(output, 197, 98)).toEqual([255, 255, 255]);
});

test.each([
  'width="210mm" height="297mm" viewBox="0 0 21 29.7"',
  'viewBox="0 0 640 48"',
  'width="16" height="16"',
  'width="1" height="1"',
  'width="30000" height="1500"',
])("a drawing with %s fills one page of the size that its pixels would get", async (size) => {
  const input = drawing('<rect width="100%" height="100%" fill="blue"/>', size);
  const { output } = await convert(input, "pdf");
  const expected = pageOf((await convert(input, "pdf", { options: { flip: true } })).output);
  const page = pageOf(output);
  expect(page.pages).toBe(1);
  expect(Math.abs(page.width - expected.width)).toBeLessThan(1);
  expect(Math.abs(page.height - expected.height)).toBeLessThan(1);
  expect(colourAt(output, Math.floor(page.width) - 2, Math.floor(page.height) - 2)).toEqual([0, 0, 255]);
});

test("a drawing that states no size shows all of its shapes", async () => {
  const body = '<rect x="50" y="-30" width="100" height="80" fill="red"/><rect x="150" y="40" width="10" height="10"/>';
  const { output } = await convert(drawing(body, ""), "pdf");
  expect(colourAt(output, 2, 2)).toEqual([255, 0, 0]);
  expect(colourAt(output, 105, 75)).toEqual([0, 0, 0]);
  const backed = `<rect width="100%" height="100%" fill="red"/>${WORDS}<circle cx="90" cy="90" r="5"/>`;
  const filled = await convert(drawing(backed, 'width="100%"'), "pdf");
  expect(textOf(filled.output)).toBe("Größe 42");
});

test("a background is drawn behind the shapes", async () => {
  const { output } = await convert(drawing(WORDS), "pdf", { options: { background: "#00ff00" } });
  expect(colourAt(output, 290, 5)).toEqual([0, 255, 0]);
  expect(textOf(output)).toBe("Größe 42");
});

test("the options for pixels, and a server without a browser, take the other plan", () => {
  const operations = (from, options) =>
    from.accept({ ...TO_PDF, options }, false).plan.map(({ operation }) => operation.id);
  const forPixels = { width: 9, height: 9, rotate: "90", flip: true, flop: true, grayscale: true, dpi: 9 };
  for (const [key, value] of Object.entries(forPixels)) {
    expect(operations(catalog, { [key]: value })).toEqual(["sharp.convert"]);
  }
  expect(operations(createCatalog([]), {})).toEqual(["sharp.convert"]);
  expect(catalog.accept(TO_PDF, false).route.family).toBe("image");
  const inputs = [{ name: "a.svg", mime: TO_PDF.sourceMime }];
  expect(catalog.acceptSteps([{ op: "convert", to: "pdf" }], inputs, false).family).toBe("image");
});

test("no script runs, and an outside address is named and not fetched", async () => {
  let requests = 0;
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(`${++requests}`) });
  const script = '<script>document.querySelector("text").textContent = "ran"</script>';
  const input = drawing(`${WORDS}${script}<image href="${server.url}a.png" width="9" height="9"/>`);
  const { output, warnings, messages } = await convert(input, "pdf");
  expect(textOf(output)).toBe("Größe 42");
  expect(warnings).toEqual(["links_ignored"]);
  expect(messages[0]).toContain("a.png");
  expect(requests).toBe(0);
});

test("pictures and style sheets come from the assets", async () => {
  const body = `<style>@import url("css/a.css");</style><rect width="50" height="50"/>
    <image x="100" width="50" height="50" href="img/my%20photo.png"/>`;
  const assets = [
    { path: file("a.css", '@import "b.css";'), name: "css/a.css" },
    { path: file("b.css", "rect { fill: lime }"), name: "css/b.css" },
    { path: inputPath("quadrants.png"), name: "img/my photo.png" },
  ];
  const { output, warnings } = await run([drawing(body)], [{ op: "convert", to: "pdf" }], { assets });
  expect(warnings).toEqual([]);
  expect(colourAt(output, 25, 25)).toEqual([0, 255, 0]);
  expect(pictureCount(output)).toBe(1);
});

test.each([
  ["no namespace", `<svg width="300" height="100">${WORDS}</svg>`],
  [
    "Latin-1",
    Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?><svg width="300" height="100">${WORDS}</svg>`, "latin1"),
  ],
  [
    "entities",
    `<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]><svg xmlns="&ns;" width="300" height="100">${WORDS}</svg>`,
  ],
  [
    "flowed text",
    `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="100"><flowRoot><flowRegion>
      <rect width="300" height="100"/></flowRegion><flowPara>Größe 42</flowPara></flowRoot></svg>`,
  ],
])("a drawing with %s keeps its words", async (_, content) => {
  expect(textOf((await convert(file("a.svg", content), "pdf")).output)).toBe("Größe 42");
});

test("a damaged drawing is refused", async () => {
  const error = await convert(drawing("<g><rect>"), "pdf").catch((thrown) => thrown);
  expect(error.code).toBe("corrupt_input");
});
