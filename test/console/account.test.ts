import { afterAll, expect, test } from "bun:test";
import { inputPath } from "../support/folders";
import { startService } from "../support/service";
import { until } from "../support/tools";
import { signedInPage } from "./browser";
import { consoleClient, firstLink, redeem } from "./client";

const service = await startService();
const admin = consoleClient(service, await redeem(service, firstLink(service)));
await service.cli("account", "create", "ada", "--tier", "pro");
const { page, problems } = await signedInPage(service, "ada", { permissions: ["clipboard-read", "clipboard-write"] });
afterAll(() => Promise.all([page.context().close(), service.stop("SIGKILL")]));

const { id } = (await (await page.request.get("/api/v1/me")).json()).account;
const change = async (fields) => expect((await admin.post(`/admin/accounts/${id}`, fields)).status).toBe(200);
const link = (name) => page.getByRole("link", { name, exact: true });
const comeBack = () => page.evaluate(() => dispatchEvent(new Event("focus")));

test("a second Enter copies the new key, and leaves its dialog open", async () => {
  await link("API keys").click();
  await page.getByRole("button", { name: "Create key" }).press("Enter");
  const key = await page.getByRole("figure", { name: "API key" }).locator("code").innerText();
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").getByText("Copied").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(key);
  await page.getByRole("button", { name: "Done" }).click();
});

test("an open page follows the tier and the admin flag", async () => {
  await page.clock.install();
  await page.reload();
  await page.getByRole("cell", { name: "Active" }).waitFor();
  await change({ tier: "free", admin: true });
  await until(async () => {
    await page.clock.fastForward(10_000);
    return link("Admin").count();
  }, "the link to the admin's pages");
  await page.getByRole("cell", { name: "No API access" }).waitFor();
  expect(await service.cli("key", "list")).toMatch(/ada\s+no-api-access/);
  expect(await page.getByRole("button", { name: "Create key" }).count()).toBe(0);

  await change({ admin: false });
  await link("Convert").click();
  await link("Admin").waitFor({ state: "detached" });
  await page.getByText(/\b10 MB/).waitFor();
  await page.locator("input[type=file]").first().setInputFiles(inputPath("quadrants.png"));
  const target = page.getByLabel("Convert to").first();
  const avif = target.locator("option[value=avif]:enabled");
  await target.waitFor();
  expect(await avif.count()).toBe(0);

  await change({ tier: "pro" });
  await comeBack();
  await page.getByText(/\b10 MB/).waitFor({ state: "detached" });
  await target.selectOption("avif");

  // A target that was chosen, and that the tier has since lost, must not be what Convert asks for.
  await change({ tier: "free" });
  await comeBack();
  await avif.waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Convert 1 file" }).click();
  await link("Download quadrants.webp").waitFor();
  expect(problems).toEqual([]);
});
