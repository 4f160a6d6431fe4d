import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { apiClient, fileAt, ok, order, refused } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { startService } from "../support/service";
import { newPage } from "./browser";
import { consoleClient, firstLink, PASSWORD, redeem, signIn } from "./client";
import { CLIP, slowOrder } from "./slow-job";

let service;
let admin;
let page;
let problems;

const button = (name) => page.getByRole("button", { name, exact: true });
const rowWith = (hasText) => page.getByRole("row").filter({ hasText });
const shownText = (label) => page.getByRole("figure", { name: label }).locator("code").innerText();

async function openTab(name) {
  await page.getByRole("link", { name: "Admin", exact: true }).click();
  await page.getByRole("navigation", { name: "Admin sections" }).getByRole("link", { name }).click();
}

beforeAll(async () => {
  service = await startService({ env: { CONVERTD_SANDBOX: "off" } });
  admin = consoleClient(service, await redeem(service, firstLink(service)));
  ({ page, problems } = await newPage(service));
  await page.goto("/");
  await page.getByLabel("Name").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await button("Sign in").click();
  await page.getByRole("link", { name: "API keys" }).waitFor();
});

afterAll(() => Promise.all([page.context().close(), service.stop("SIGKILL")]));

test("a minted key works on /v1 until it is revoked", async () => {
  await page.getByRole("link", { name: "API keys" }).click();
  await page.getByLabel("Label of the new key").fill("Nightly import");
  await button("Create key").click();
  const key = await shownText("API key");
  const client = apiClient(service.url, key);
  ok(await client.get("/v1/formats"));
  await button("Done").click();
  expect(await page.content()).not.toContain(key);

  await button(`Revoke ${key.slice(0, 12)}`).click();
  await button("Revoke key").click();
  await rowWith(/Nightly import.*Revoked/).waitFor();
  refused(await client.get("/v1/formats"), 401, "unauthorized");
  expect(problems).toEqual([]);
});

test("the overview warns of a missing sandbox, and counts what has ended", async () => {
  const client = service.admin();
  const [good, damaged] = [await client.upload(), await client.upload(fileAt(inputPath("cut.jpg"), "image/jpeg"))];
  for (const file of [good, good, damaged]) await client.convert(order(file, "webp"));
  await openTab("Overview");
  await page.getByText("Engines run without a sandbox.").waitFor();
  await page.getByLabel("Period").selectOption("Last 24 days");
  await page.getByRole("img", { name: /^Failed per day: at most 1,/ }).waitFor();
  expect(await page.getByRole("list", { name: "Causes of failure" }).innerText()).toBe("corrupt_input 1");
  await page.getByText("Show as a table").click();
  const completed = await page.locator('td[data-label="Completed"]').allInnerTexts();
  expect([completed.length, completed.reduce((sum, text) => sum + Number(text), 0)]).toEqual([24, 2]);
  expect(problems).toEqual([]);
});

test("the queue follows the conversions with no reload", async () => {
  const client = service.admin();
  const item = slowOrder(await client.upload(CLIP));
  ok(await client.bulk(Array(8).fill(item)), 202);
  await openTab("Overview");
  await rowWith(/admin.*video to WEBM.*Waiting/)
    .first()
    .waitFor();
  const { items } = ok(await admin.get("/admin/queue"));
  await Promise.all(items.reverse().map(({ id }) => admin.post(`/conversions/${id}/cancel`)));
  await page.getByText("Nothing is running or waiting.").waitFor();
  expect(problems).toEqual([]);
});

test("an admin creates an account, resets its password, and changes it", async () => {
  await openTab("Accounts");
  await button("New account").click();
  await page.getByLabel("Name").fill("maria");
  await page.getByLabel("Tier").selectOption("Free");
  await button("Create account").click();
  const maria = consoleClient(service, await redeem(service, await shownText("One-time link")));
  expect(maria.account).toMatchObject({ name: "maria", tier: "free", admin: false });
  await button("Done").click();

  await button("Reset password of maria").click();
  await button("Reset password").click();
  const link = await shownText("One-time link");
  refused(await maria.get("/me"), 401, "unauthorized");
  ok(await redeem(service, link));
  await button("Done").click();

  await button("Edit maria").click();
  await page.getByLabel("Tier").selectOption("Max");
  for (const name of [/^Admin/, /^Disabled/]) await page.getByRole("checkbox", { name }).check();
  await button("Save").click();
  await rowWith(/maria.*Admin.*Max.*Disabled/).waitFor();
  refused(await signIn(service, "maria"), 401, "unauthorized");
  expect(problems).toEqual([]);
});

test("the audit log pages, and exports", async () => {
  for (let count = 0; count < 50; count++) ok(await admin.post(`/admin/accounts/${admin.account.id}`, { tier: "max" }));
  await openTab("Audit log");
  await rowWith("account tier set").nth(49).waitFor();
  await button("Older").click();
  await rowWith(/account created.*admin.*tier max/).waitFor();
  expect(await button("Older").isDisabled()).toBe(true);
  await button("Newer").click();
  await rowWith("account tier set").nth(49).waitFor();

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export CSV").click()]);
  expect(readFileSync(await download.path(), "utf8")).toBe((await admin.get("/admin/audit/export")).text);
  expect(problems).toEqual([]);
});

test("without engines, a tool names its package, and the doctor shows a finding with its fix", async () => {
  // The doctor's page is tested here, and not its samples, so the slow engines are broken and the rest is hurried.
  const folder = tempDir("programs");
  for (const name of ["tesseract", "ffmpeg", "soffice", "chromium-headless-shell"])
    writeFileSync(join(folder, name), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
  const PATH = `${folder}:${process.env.PATH}`;
  await page.goto("about:blank");
  await service.stop("SIGKILL");
  await service.start({ PATH, CONVERTD_WORKERS_DOCUMENT_TIMEOUT_SECONDS: "0.001" });
  await page.goto("/");
  await page.getByRole("link", { name: "Make searchable Not installed" }).click();
  await page.getByText(/needs an engine that is not installed.* Install .*tesseract-ocr/).waitFor();

  await openTab("Doctor");
  await button("Run checks").click();
  const finding = page.getByRole("listitem").filter({ hasText: "WITHOUT A SANDBOX" });
  expect(await finding.innerText({ timeout: 100_000 })).toContain('Fix: Set sandbox = "required".');
  expect(problems).toEqual([]);
});
