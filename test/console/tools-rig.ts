import { join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";
import { button, file } from "./convert-page";

/** A PDF whose pages say "A1", "A2" and so on. */
export async function lettered(letter, count) {
  const pdf = await PDFDocument.create();
  for (let number = 1; number <= count; number++)
    pdf.addPage([300, 400]).drawText(`${letter}${number}`, { x: 40, y: 300, size: 60 });
  return file(`${letter}.pdf`, await pdf.save());
}

export const pageTexts = (path, ...flags) =>
  tool("pdftotext", "-raw", ...flags, path, "-")
    .split("\f")
    .map((text) => text.replace(/\s+/g, " ").trim());

/** Goes to the start page, and from there with one click to a tool. */
export async function openTool(page, name) {
  await page.getByRole("link", { name: "Convert", exact: true }).click();
  await page.getByRole("navigation", { name: "PDF tools" }).getByRole("link", { name }).click();
  await page.getByRole("heading", { name, level: 1 }).waitFor();
}

export async function addStep(page, name) {
  await button(page, "Add a step").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: new RegExp(`^${name} `) })
    .click();
}

export const runButton = (page) => page.getByRole("button", { name: /^Run/ });
export const results = (page) => page.getByRole("list", { name: "Results" }).locator("> li");

/** Waits for the page's first job to end, and saves what it made. */
export async function result(page) {
  const row = results(page).first();
  await row.getByText(/^(Done|Failed)$/).waitFor();
  if (await row.getByText("Failed", { exact: true }).count()) throw new Error(await row.innerText());
  const [started] = await Promise.all([page.waitForEvent("download"), row.getByRole("link").click()]);
  const path = join(tempDir("download"), started.suggestedFilename());
  await started.saveAs(path);
  return path;
}

export async function run(page) {
  await runButton(page).click();
  return result(page);
}

export function partsOf(zip) {
  const folder = tempDir("parts");
  tool("bsdtar", "-xf", zip, "-C", folder);
  return tool("bsdtar", "-tf", zip)
    .split("\n")
    .map((name) => pageTexts(join(folder, name)));
}
