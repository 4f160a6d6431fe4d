import { readFileSync } from "node:fs";
import { inputPath } from "../support/folders";
import { signedInPage } from "./browser";

// What the tests of the Convert page do on it.

export async function newUser(service, tier = "max") {
  const name = `user-${crypto.randomUUID().slice(0, 8)}`;
  await service.cli("account", "create", name, "--tier", tier);
  return { name, ...(await signedInPage(service, name)) };
}

export const file = (name, content) => ({ name, mimeType: "", buffer: Buffer.from(content) });
export const input = (name, as = name) => file(as, readFileSync(inputPath(name)));
export const add = (page, ...files) => page.locator(".drop-zone input").setInputFiles(files);
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const field = (scope, label) => scope.getByLabel(label, { exact: true });

/** The row of a file that is not yet ordered. */
export const draft = (page, name) => page.getByRole("form", { name, exact: true });

export async function openOptions(page, name) {
  await draft(page, name)
    .getByRole("button", { name: /^Options/ })
    .click();
  return draft(page, name);
}

export async function download(page, name) {
  const [started] = await Promise.all([page.waitForEvent("download"), link(page, `Download ${name}`).click()]);
  return started.path();
}

/** The answer to a GET of the console's API, in the page's session. */
export const read = async (page, path) => (await page.request.get(`/api/v1/${path}`)).json();
