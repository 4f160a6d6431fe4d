import { chromium } from "playwright-core";
import { atEnd } from "../support/folders";
import { PASSWORD, tokenOf } from "./client";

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

/** Runs in the page, which asks the server for news every second or two. */
function hurryPolling() {
  for (const name of ["setTimeout", "setInterval"]) {
    const start = globalThis[name];
    globalThis[name] = (work, ms, ...rest) => start(work, ms === 1000 || ms === 2000 ? 250 : ms, ...rest);
  }
}

/** A page with no cookies. `problems` collects console errors, page errors and requests to other hosts. */
export async function newPage(service, contextOptions = {}) {
  shared ??= launch();
  const context = await (await shared).newContext({ baseURL: service.url, reducedMotion: "reduce", ...contextOptions });
  await context.addInitScript(hurryPolling);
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
  await page.request.post("/api/v1/setup", {
    data: { token: tokenOf(link), password: PASSWORD },
    failOnStatusCode: true,
  });
  await page.goto("/");
  await page.getByRole("navigation", { name: "Main" }).waitFor();
  return { page, problems };
}
