import { chromium } from "playwright-core";
import { atEnd } from "../support/folders";
import { PASSWORD } from "./client";

export { PASSWORD };

let shared = null;

async function launch() {
  const executablePath = Bun.which("chromium-headless-shell");
  if (!executablePath) throw new Error("The console's tests need chromium-headless-shell on PATH.");
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  const browser = await chromium.launch({ executablePath, args: [...args, "--disable-gpu"] });
  atEnd(() => browser.close());
  return browser;
}

/** A page with no cookies. `problems` collects console errors, page errors and requests to other hosts. */
export async function newPage(service, contextOptions = {}) {
  shared ??= launch();
  const context = await (await shared).newContext({ baseURL: service.url, ...contextOptions });
  context.setDefaultTimeout(30_000);
  const problems = [];
  context.on("console", (message) => {
    if (message.type() === "error") problems.push(`console: ${message.text()} ${message.location().url}`);
  });
  context.on("weberror", (failure) => problems.push(`page: ${failure.error().message}`));
  context.on("request", (request) => {
    const { protocol, origin } = new URL(request.url());
    if (/^https?:$/.test(protocol) && origin !== service.url) problems.push(`request: ${request.url()}`);
  });
  return { page: await context.newPage(), problems };
}

/** Sets the account's password to PASSWORD through a one-time link, which ends its other sessions. */
export async function signedInPage(service, accountName = "admin", contextOptions = {}) {
  const { page, problems } = await newPage(service, contextOptions);
  const link = await service.cli("account", "reset-password", accountName);
  await page.goto(`/${link.match(/#\/setup\S+/)[0]}`);
  await page.getByLabel("New password").fill(PASSWORD);
  await page.getByRole("button", { name: "Set password" }).click();
  await page.waitForURL((url) => !url.hash.startsWith("#/setup"));
  return { page, problems };
}
