import { afterAll, expect, test } from "bun:test";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { inputPath, tempDir } from "../support/folders";
import { inspect, saved, textOf } from "../support/pdf";
import { scanOf } from "../support/scans";
import { startService } from "../support/service";
import { attempt, tool } from "../support/tools";
import { signedInPage } from "./browser";
import { consoleClient, queryDatabase, redeem } from "./client";
import { add, button, field, file, input } from "./convert-page";
import { addStep, lettered, openTool, pageTexts, partsOf, result, results, run, runButton } from "./tools-rig";

const service = await startService({
  toml: "[limits]\nrequests_per_minute = 0\n[tiers.free]\ndaily_conversions = 1\n",
});
const { page, problems } = await signedInPage(service);
afterAll(() => Promise.all([page.context().close(), service.stop("SIGKILL")]));
const jobCount = () => queryDatabase(service, "select count(*) as count from jobs")[0].count;
const drawn = (scope) => scope.locator(".thumbnail[data-state=drawn]");
const tile = (number) => page.locator(".page-grid > li", { has: field(page, `Page ${number}`) });

async function locked(letter, password) {
  const path = saved("", "locked.pdf");
  tool("qpdf", "--encrypt", password, "owner", "256", "--", saved((await lettered(letter, 2)).buffer), path);
  return file(`${letter}.pdf`, readFileSync(path));
}

test("merges a Word file and PDFs in the order made by dragging and by keyboard", async () => {
  await openTool(page, "Merge");
  await add(page, await lettered("A", 1), input("report.docx"), await lettered("B", 2));
  const rows = page.getByRole("list", { name: "Files" }).getByRole("listitem");
  await drawn(page).nth(2).waitFor();
  await rows.nth(2).dragTo(rows.nth(0));
  await button(page, "Move B.pdf later").focus();
  for (const key of ["End", "ArrowUp"]) await page.keyboard.press(key);
  await page.getByText("B.pdf is now 2 of 3.").waitFor();
  await page.reload();
  const merged = await run(page);
  expect(pageTexts(merged).slice(0, 3)).toEqual(["A1", "B1", "B2"]);
  expect(inspect(merged).outline.map(([title]) => title)).toEqual(["A", "B", "report"]);
  expect(problems).toEqual([]);
});

test("splits 500 pages where their thumbnails are ticked, and draws only those in view", async () => {
  const asked = [];
  page.on("request", (request) => request.url().endsWith("/pages") && asked.push(request.postDataJSON()));
  const jobsBefore = jobCount();
  await openTool(page, "Split");
  await add(page, await lettered("L", 500));
  await button(page, "Choose where to cut").click();
  await field(page, "Page 3").check();
  await page.keyboard.press("Enter");
  await field(page, "Page 500").check();
  await drawn(tile(500)).waitFor();
  const picture = await tile(500)
    .locator("canvas")
    .evaluate((canvas) => canvas.toDataURL().split(",")[1]);
  expect(tool("tesseract", saved(Buffer.from(picture, "base64"), "page.png"), "-", "--psm", "6")).toBe("L500");
  expect(asked.reduce((sum, { count }) => sum + count, 0)).toBeLessThan(110);
  expect(jobCount()).toBe(jobsBefore);
  await button(page, "Apply").click();
  const parts = partsOf(await run(page));
  expect(parts.map((texts) => `${texts[0]} ${texts.length}`)).toEqual(["L1 2", "L3 497", "L500 1"]);
  await addStep(page, "Page numbers");
  await page.getByText("No thumbnails after a split").waitFor();
});

test("orders, turns and drops the pages of merged files, one of which asks for its password", async () => {
  await openTool(page, "Arrange pages");
  await addStep(page, "Merge");
  await button(page, "Move step Merge earlier").click();
  await add(page, await lettered("A", 2), await locked("S", "sesame"));
  await runButton(page).click();
  await page.getByText("Type this file's password.").waitFor();
  await field(page, "Password of S.pdf").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("That password does not open this file.").waitFor();
  const jobsBefore = jobCount();
  await runButton(page).click();
  await page.locator("[aria-invalid=true]:focus").waitFor();
  await field(page, "Password of S.pdf").fill("sesame");
  await button(page, "Arrange pages").click();
  await drawn(tile(4)).waitFor();
  await tile(4).dragTo(tile(1));
  await button(page, "Move page 3 earlier").press("Home");
  await field(page, "Page 1").uncheck();
  await button(page, "Turn page 4").click();
  await button(page, "Apply").click();
  const arranged = await run(page);
  expect(jobCount()).toBe(jobsBefore + 1);
  expect(pageTexts(arranged)).toEqual(["S1", "S2", "A2"]);
  expect(tool("pdfinfo", "-l", "3", arranged).match(/(?<=rot: +)\d+/g)).toEqual(["0", "90", "0"]);
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("sesame");
});

test("compresses, and shows a warning that outlasts the tab's own memory", async () => {
  const path = saved("", "photo.pdf");
  const photo = saved("", "photo.jpg");
  tool("convert", "-size", "700x700", "-seed", "1", "plasma:", "-density", "600", "-quality", "98", photo);
  const pdf = await PDFDocument.create();
  pdf
    .addPage([300, 300])
    .drawImage(await pdf.embedJpg(new Uint8Array(readFileSync(photo))), { width: 100, height: 100 });
  pdf.getPage(0).drawText(Buffer.from(crypto.getRandomValues(new Uint8Array(30_000))).toString("hex"), { size: 1 });
  writeFileSync(path, await pdf.save());
  await openTool(page, "Compress");
  await add(page, file("photo.pdf", readFileSync(path)));
  await field(page, "Largest size in MB").fill("0.02");
  await runButton(page).click();
  await results(page).waitFor();
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  const small = await result(page);
  expect(statSync(small).size).toBeLessThan(statSync(path).size / 2);
  expect(inspect(small).pages).toHaveLength(1);
  expect(await results(page).locator(".remark-warn").innerText()).toContain("0.02 MB");
});

test("makes a picture searchable, and makes no second job after a lost reply", async () => {
  await openTool(page, "Make searchable");
  await add(page, file("scan.jpg", await scanOf(["Quarterly figures"])));
  const jobsBefore = jobCount();
  await page.route("**/api/v1/jobs", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await runButton(page).click();
  await page.getByText("The server cannot be reached").waitFor();
  await page.reload();
  await Promise.all([page.waitForResponse("**/api/v1/jobs"), runButton(page).click()]);
  expect(textOf(await result(page))).toBe("Quarterly figures");
  expect(jobCount()).toBe(jobsBefore + 1);
});

test("makes a PDF/A, and says at the step why it cannot be protected too", async () => {
  await openTool(page, "PDF/A");
  await add(page, input("quadrants.png"));
  await field(page, "Level").selectOption("3b");
  await addStep(page, "Protect");
  await field(page, "Password").fill("secret");
  await runButton(page).click();
  await page.getByRole("region", { name: "2. Protect" }).getByText("PDF/A forbids encryption").waitFor();
  await button(page, "Remove step Protect").click();
  expect(tool("pdfinfo", "-meta", await run(page))).toMatch(/pdfaid:part(>|=")3/);
});

test("puts an uploaded picture on the chosen pages", async () => {
  await openTool(page, "Watermark");
  await add(page, await lettered("W", 4));
  await field(page, "Image").setInputFiles(input("quadrants.png"));
  await button(page, "Remove quadrants.png").waitFor();
  await button(page, "Choose pages").click();
  await button(page, "None").click();
  await field(page, "Page 2").click();
  await field(page, "Page 4").click({ modifiers: ["Shift"] });
  await button(page, "Apply").click();
  expect(tool("pdfimages", "-list", await run(page)).match(/\d+(?= +\d+ image)/g)).toEqual(["2", "3", "4"]);
});

test("numbers pages, and shows a wrong value at its field", async () => {
  await openTool(page, "Page numbers");
  await add(page, await lettered("N", 2));
  await field(page, "Format").fill("CASE-{n}");
  await field(page, "Digits").pressSequentially("3e");
  await runButton(page).click();
  await page.locator("input:invalid:focus").waitFor();
  await field(page, "Digits").fill("300");
  await runButton(page).click();
  await page.getByText(/^Digits must be/).waitFor();
  await field(page, "Digits").fill("3");
  expect(pageTexts(await run(page))).toEqual(["N1 CASE-001", "N2 CASE-002"]);
});

test("protects a file, says so, and asks for the password again after a reload", async () => {
  await openTool(page, "Protect");
  await add(page, await lettered("P", 1));
  await field(page, "Password").fill("open me");
  const path = await run(page);
  await results(page).getByText("Protected").waitFor();
  expect(attempt("pdftotext", path, "-").err).toContain("Incorrect password");
  expect(pageTexts(path, "-upw", "open me")).toEqual(["P1"]);
  await page.reload();
  await runButton(page).click();
  await page.getByText("Type this password.").waitFor();
});

test("a recipe is saved without its password, run here and by its curl line, replaced, renamed and deleted", async () => {
  const text = `it's "$HOME"; \`a\` \\ !ü`;
  const password = `p'a"s\\s $x`;
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await field(page, "Password").fill("typed before saving");
  for (const name of ["Merge", "Page numbers"]) await addStep(page, name);
  await field(page, "Format").fill(`${text} {n}`);
  await button(page, "Save as recipe").click();
  await field(page, "Name").fill("<b>Case</b>");
  await button(page, "Save").click();
  const line = await page.getByRole("figure", { name: "curl line" }).locator("code").textContent();
  expect(JSON.stringify(queryDatabase(service, "select * from recipes"))).not.toContain("typed before");

  const cwd = tempDir("curl");
  writeFileSync(join(cwd, "first.pdf"), (await lettered("A", 1)).buffer);
  copyFileSync(inputPath("report.pdf"), join(cwd, "second.pdf"));
  const KEY = readFileSync(join(service.dataDir, "initial-key"), "utf8").trim();
  const env = { PATH: process.env.PATH, KEY, PDF_PASSWORD: password };
  expect(await Bun.spawn(["sh", "-c", line], { cwd, env, stderr: "ignore" }).exited).toBe(0);
  expect(pageTexts(join(cwd, "result.pdf"), "-upw", password)[0]).toBe(`A1 ${text} 1`);

  await page.getByRole("link", { name: "All recipes" }).click();
  await page.getByRole("link", { name: "Use <b>Case</b>" }).click();
  await field(page, "Format").fill("No. {n}");
  await button(page, "Save as recipe").click();
  await button(page, "Replace").click();
  await button(page, "Done").click();
  await page.getByRole("figure", { name: "curl line" }).getByText("No. {n}").waitFor();
  await add(page, await lettered("R", 1));
  await field(page, "Password").fill("again");
  expect(pageTexts(await run(page), "-upw", "again")).toEqual(["R1 No. 1"]);

  await page.getByRole("link", { name: "Tools", exact: true }).click();
  await button(page, "Rename <b>Case</b>").click();
  await field(page, "Name").fill("Bundle");
  await button(page, "Rename").click();
  await button(page, "Delete Bundle").click();
  await button(page, "Delete recipe").click();
  await page.getByText("No recipes yet").waitFor();
  // The browser logs each refusal that the tests asked for, and nothing else may be there.
  expect(problems.filter((problem) => !problem.includes("Failed to load resource"))).toEqual([]);
});

test("recipes and thumbnails are their owner's alone, and thumbnails use no quota", async () => {
  async function client(name, tier) {
    await service.cli("account", "create", name, "--tier", tier);
    return consoleClient(service, await redeem(service, await service.cli("account", "reset-password", name)));
  }
  const [free, pro] = await Promise.all([client("frida", "free"), client("paul", "pro")]);
  const steps = [{ op: "encrypt", password: "sent in clear" }];
  const recipe = (await pro.post("/recipes", { name: " Lock ", steps })).json;
  expect(recipe).toMatchObject({ name: "Lock", passwords: ["steps[0].password"] });
  expect(JSON.stringify(queryDatabase(service, "select * from recipes"))).not.toContain("in clear");

  const form = new FormData();
  form.append("file", new Blob([(await locked("S", "sesame")).buffer]), "S.pdf");
  const { id } = (await free.send("POST", "/files", form)).json;
  const pages = (who, more) => who.post(`/files/${id}/pages`, { first: 2, count: 5, ...more });
  const { total, pictures } = (await pages(free, { password: "sesame" })).json;
  expect([total, pictures.length]).toEqual([2, 1]);
  const refusals = [
    await pages(free),
    await pages(free, { password: "sesame", count: 25 }),
    await pages(pro, { password: "sesame" }),
    await free.post(`/recipes/${recipe.id}`, { name: "Mine" }),
    await free.send("DELETE", `/recipes/${recipe.id}`),
    await pro.post("/recipes", { name: "Lock", steps }),
    await pro.post("/recipes", { name: "a\nb", steps }),
    await pro.post("/recipes", { name: "Odd", steps: [{ op: "marge" }] }),
  ];
  expect(refusals.map(({ json }) => json.error.code).join(" ")).toBe(
    "password_required invalid_request not_found not_found not_found already_exists invalid_request unknown_operation",
  );
  const job = { inputs: [{ file_id: id, password: "sesame" }], steps: [{ op: "split" }] };
  expect([(await free.post("/jobs", job)).status, (await free.post("/jobs", job)).status]).toEqual([202, 429]);
});
