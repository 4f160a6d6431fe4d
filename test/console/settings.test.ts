import { afterAll, afterEach, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { agileLocked } from "../document/office-locks";
import { inputPath, tempDir } from "../support/folders";
import { sharedService } from "../support/service";
import { attempt, tool } from "../support/tools";
import { add, button, download, draft, field, file, input, link, newUser, openOptions, read } from "./convert-page";

const service = await sharedService();
const { page, problems } = await newUser(service);
afterAll(() => page.context().close());

const OPENS = "Password that opens the file";

afterEach(async () => {
  const remove = (await read(page, "batch")).items.map(({ id }) => id);
  const headers = { "x-csrf-token": (await read(page, "me")).csrf_token };
  await page.request.post("/api/v1/batch", { headers, data: { remove } });
  await page.reload();
  expect(problems).toEqual([]);
});

/** Which of these passwords open the result. Any opens one that is not encrypted. */
async function openers(name, ...passwords) {
  const path = await download(page, name);
  return passwords.filter((password) => attempt("qpdf", `--password=${password}`, "--show-npages", path).code === 0);
}

async function protect(name, password) {
  const row = await openOptions(page, name);
  await field(row, "Convert to").selectOption("pdf");
  await field(row, "Password").fill(password);
  return row;
}

test("each file keeps its own password through other targets, Adjust and a reload", async () => {
  await add(page, input("report.pdf", "a.pdf"), input("report.pdf", "b.pdf"));
  const a = await protect("a.pdf", "alpha");
  const b = await protect("b.pdf", "bravo");
  await field(a, "Convert to").selectOption("txt");
  await a.getByText("The TXT file cannot be protected with a password.").waitFor();
  await button(a, "Convert this file").click();
  await a.getByRole("alert").waitFor();
  await field(a, "Convert to").selectOption("pdf");
  await button(page, "Convert 2 files").click();
  await page.getByText("2 of 2 converted").waitFor();
  expect(await page.getByText("Protected", { exact: true }).count()).toBe(2);

  await button(page, "Adjust a.pdf").click();
  await button(page, "Adjust b.pdf").click();
  await button(page, "Convert 2 files").click();
  expect(await openers("a.pdf", "alpha", "bravo")).toEqual(["alpha"]);
  expect(await openers("b.pdf", "alpha", "bravo")).toEqual(["bravo"]);

  // Now neither the tab nor the server has them.
  await page.reload();
  await button(page, "Adjust a.pdf").click();
  await button(page, "Adjust b.pdf").click();
  await button(page, "Convert 2 files").click();
  await a.getByText("Type this again, or remove it.").waitFor();
  await field(a, "Password").fill("again");
  await button(b, "Remove password").click();
  await button(page, "Convert 2 files").click();
  expect(await openers("a.pdf", "alpha", "again")).toEqual(["again"]);
  expect(await openers("b.pdf", "")).toEqual([""]);
  expect(await page.getByText("Protected", { exact: true }).count()).toBe(1);
});

test("Apply to all reaches a file that is still uploading, and Enter converts one file", async () => {
  await add(page, input("report.pdf", "a.pdf"), input("quadrants.png"));
  await page.getByText("still uploading").waitFor({ state: "detached" });
  const held = Promise.withResolvers();
  await page.route("**/api/v1/batch/*", (route) => held.promise.then(() => route.continue()), { times: 1 });
  await add(page, input("report.pdf", "slow.pdf"));
  const a = await protect("a.pdf", "shared");
  await button(a, "Apply to all 2").click();
  await field(a, "Password").press("Enter");
  await page.getByText("1 of 1 converted").waitFor();
  await draft(page, "slow.pdf").getByText("Uploading").waitFor();
  await button(page, "Convert 2 files").click();
  await link(page, "Download quadrants.webp").waitFor();
  held.resolve();
  expect(await openers("slow.pdf", "", "shared")).toEqual(["shared"]);
});

test("a saved password outlives a reload, and Apply to all does not leave another in its place", async () => {
  await add(page, input("report.pdf", "a.pdf"), input("report.pdf", "b.pdf"));
  await page.getByText("still uploading").waitFor({ state: "detached" });
  await protect("a.pdf", "alpha");
  await protect("b.pdf", "bravo");
  await page.reload();
  await button(await openOptions(page, "a.pdf"), "Apply to all 2").click();
  await button(page, "Convert 2 files").click();
  await draft(page, "b.pdf").getByText("Type this again, or remove it.").waitFor();
  expect(await openers("a.pdf", "", "alpha")).toEqual(["alpha"]);
});

function locked(password) {
  const path = join(tempDir("locked"), "locked.pdf");
  tool("qpdf", "--encrypt", password, "owner", "256", "--", inputPath("report.pdf"), path);
  return file(`${password}.pdf`, readFileSync(path));
}

test("a locked file asks for its password in its own row, and again if it was wrong", async () => {
  const asking = (name) => field(page.getByRole("form", { name: `Unlock ${name}` }), OPENS);
  async function unlock(name, password) {
    await asking(name).fill(password);
    await asking(name).press("Enter");
  }
  await add(page, locked("one"), locked("two"));
  await protect("one.pdf", "new");
  await field(draft(page, "one.pdf"), OPENS).waitFor();
  await field(draft(page, "two.pdf"), "Convert to").selectOption("txt");
  await field(draft(page, "two.pdf"), OPENS).fill("one");
  await button(page, "Convert 2 files").click();
  await page.getByText("That password does not open this file.").waitFor();
  await field(draft(page, "one.pdf"), OPENS).fill("one");
  await page.keyboard.press("Enter");
  await unlock("two.pdf", "two");
  expect(await openers("one.pdf", "one", "new")).toEqual(["new"]);
  expect(readFileSync(await download(page, "two.txt"), "utf8")).toContain("Bravo");
});

test("a missing or wrong password spends none of the day's conversions", async () => {
  const { page } = await newUser(service, "free");
  // Convert is pressed before the page can know of the locks.
  const held = Promise.withResolvers();
  await page.route("**/facts", (route) => held.promise.then(() => route.continue()));
  const word = file("locked.docx", agileLocked(input("report.docx").buffer, "key"));
  await add(page, locked("one"), input("locked.zip"), word, input("restricted.pdf"));
  await button(page, "Convert 4 files").click();
  held.resolve();
  for (const name of ["one.pdf", "locked.zip", "locked.docx"])
    await draft(page, name).getByText("This file is locked.").waitFor();
  const row = draft(page, "one.pdf");
  await field(row, "Convert to").selectOption("txt");
  await field(row, OPENS).fill("wrong");
  await field(row, OPENS).press("Enter");
  await row.getByText("That password does not open this file.").waitFor();
  await field(row, OPENS).fill("one");
  await field(row, OPENS).press("Enter");
  await page.getByText("2 of 2 converted").waitFor();
  expect((await read(page, "conversions")).items).toHaveLength(2);
  await page.context().close();
});
