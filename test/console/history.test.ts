import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { fileAt, ok, order, PNG, refused } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { startService } from "../support/service";
import { tool } from "../support/tools";
import { signedInPage } from "./browser";
import { consoleClient, firstLink, PASSWORD, queryDatabase, redeem, signIn } from "./client";

const service = await startService({ toml: "[limits]\nconversions_per_minute = 0\nrequests_per_minute = 0\n" });
const user = await service.user();
const { page } = await signedInPage(service, user.account);
afterAll(() => Promise.all([page.context().close(), service.stop("SIGKILL")]));
const saved = [];
page.on("download", (download) => saved.push(download.suggestedFilename()));

const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
const link = (name) => page.getByRole("link", { name, exact: true });
const row = (text) => page.locator("tbody tr", { hasText: text });
const dialog = page.getByRole("dialog");
const upload = (name, source = "report.pdf") => user.upload({ ...fileAt(inputPath(source)), name });
const picture = async (name) => user.convert(order(await user.upload({ ...PNG, name })));
const pagesOf = (...file) => Number(tool("qpdf", "--show-npages", ...file));
const REPORT_PAGES = pagesOf(inputPath("report.pdf"));

async function runJob(files, steps) {
  const { id } = ok(await user.post("/v2/jobs", { inputs: files.map((file) => file.id ?? file.file_id), steps }), 202);
  return ok(await user.get(`/v2/jobs/${id}?wait=60`));
}

async function openHistory(query = "") {
  await page.goto(`/#/history${query}`);
  await page.reload();
}

async function download(name) {
  const [started] = await Promise.all([page.waitForEvent("download"), link(name).click()]);
  const path = join(tempDir("download"), started.suggestedFilename());
  await started.saveAs(path);
  return path;
}

const namesIn = (zip) => tool("bsdtar", "-tf", zip).trim().split("\n").sort();

test("a chain that met a locked input is retried with its passwords, and its result shows as protected", async () => {
  const locked = join(tempDir("locked"), "locked.pdf");
  tool("qpdf", "--encrypt", "sesame", "owner", "256", "--", inputPath("report.pdf"), locked);
  const inputs = [await upload("cover.pdf"), await user.upload(fileAt(locked))];
  await runJob(inputs, [{ op: "merge" }, { op: "encrypt", password: "first" }]);
  await openHistory();
  await page.getByText('"locked.pdf" is locked.').waitFor();
  expect(await row("cover.pdf and 1 more").innerText()).toContain("Merge → Protect");
  expect(await page.getByText("Protected").count()).toBe(0);

  await button("Retry cover.pdf and 1 more").click();
  expect(await dialog.evaluate((element) => getComputedStyle(element).textAlign)).toBe("start");
  await page.getByLabel("Password that opens locked.pdf").fill("sesame");
  await page.getByLabel("Password for the result").fill("second");
  await page.keyboard.press("Enter");
  await row("Protected").waitFor();
  const result = await download("Download cover.pdf");
  expect(pagesOf("--password=second", result)).toBe(2 * REPORT_PAGES);
  expect(() => pagesOf(result)).toThrow();
});

test("a selection of a split and conversions is downloaded and deleted, under filters that outlast a reload", async () => {
  const split = await runJob([await upload("set-book.pdf")], [{ op: "split" }]);
  const parts = split.outputs.map(({ filename }) => filename);
  const first = await picture("set-a.png");
  await picture("set-b.png");
  await picture("other.png");
  await openHistory();
  await page.getByLabel("Name", { exact: true }).fill("set-");
  await page.getByLabel("Status").selectOption("completed");
  await page.waitForURL(/name=set-&status=completed/);
  await page.reload();
  await row("set-book.pdf").waitFor();
  expect(await page.getByLabel("Name", { exact: true }).inputValue()).toBe("set-");
  expect(await page.locator("tbody tr").count()).toBe(3);

  await page.getByText(`1 input, ${REPORT_PAGES} results`).click();
  expect(pagesOf(await download(`Download ${parts[1]}`))).toBe(1);
  expect(namesIn(await download("Download zip of set-book.pdf"))).toEqual(parts.toSorted());

  // The result goes behind the page's back, as in another tab.
  await page.getByLabel("Select this page").check();
  await user.remove(first.output);
  const before = saved.length;
  await link("Download all").click();
  await dialog.getByText("One of these results has been deleted").waitFor();
  await button("Close").click();
  await page.getByText("3 selected, 1 with no result").waitFor();
  expect(namesIn(await download("Download all"))).toEqual(["set-b.jpg", ...parts].sort());
  expect(saved.slice(before)).toEqual(["converted.zip"]);

  const objects = service.objects().length;
  await button("Delete selected").click();
  await button("Delete", dialog).click();
  await row("files deleted").nth(2).waitFor();
  expect(objects - service.objects().length).toBe(parts.length + 4);
});

test("deleting a cancelled row leaves its running retry alone, and a deleted row offers nothing", async () => {
  const source = await upload("slow.html", "page.html");
  const id = await user.enqueue(order(source, "pdf", { preset: { id: "standard" }, options: { wait_seconds: 30 } }));
  ok(await user.post(`/v2/conversions/${id}/cancel`));
  await openHistory("?name=slow");
  await button("Retry slow.html").click();
  await button("Cancel slow.html").waitFor();
  await button("Delete slow.html").click();
  await button("Delete", dialog).click();
  await dialog.getByText("A job that is still running").waitFor();
  const [retry] = ok(await user.get("/v2/conversions?limit=1")).items;
  expect([retry.id === id, retry.completed_at]).toEqual([false, null]);

  await button("OK").click();
  await button("Cancel slow.html").click();
  await row("Cancelled").nth(1).waitFor();
  await button("Delete slow.html").first().click();
  await button("Delete", dialog).click();
  await row("files deleted").nth(1).waitFor();
  await page.reload();
  await row("files deleted").nth(1).waitFor();
  expect(await page.locator("tbody button").count()).toBe(0);
});

test("errors use the form's labels, keep a file's name, and hold no library's jargon", async () => {
  await runJob([await upload("page_range.pdf")], [{ op: "pages", page_range: "99" }]);
  await user.convert(order(await upload("cut.jpg", "cut.jpg"), "png"));
  await openHistory("?status=failed");
  const remark = (name) => row(name).locator(".remark-bad").innerText();
  const message = await remark("page_range.pdf");
  expect(message).toStartWith('Step 1 (Arrange pages) failed on "page_range.pdf".');
  expect(message.match(/page_range/g)).toHaveLength(1);
  expect(await remark("cut.jpg")).toBe("The JPG file is damaged or cut off: it ends too early.");
});

test("the history pages through both kinds, spares another entry's result, and is its owner's alone", async () => {
  const made = await picture("chain.png");
  const job = await runJob([made.output], [{ op: "thumbnail" }]);
  const own = consoleClient(service, await signIn(service, user.account));
  const newest = ok(await own.get("/history?limit=1"));
  const next = ok(await own.get(`/history?limit=1&cursor=${newest.next_cursor}`));
  expect([newest.items[0].id, next.items[0].id]).toEqual([job.id, made.id]);

  const admin = consoleClient(service, await redeem(service, firstLink(service)));
  expect(ok(await admin.get("/history")).items).toEqual([]);
  refused(await admin.get(`/history/results?ids=${job.id}`), 404, "not_found");
  refused(await admin.post("/history/delete", { ids: [job.id] }), 404, "not_found");

  ok(await own.post("/history/delete", { ids: [job.id] }));
  ok(await own.get(`/files/${made.output.file_id}`));
  refused(await own.get(`/files/${job.outputs[0].file_id}`), 404, "not_found");
});

test("Download all on Convert says that a result was deleted, and then saves the rest", async () => {
  await page.goto("/#/convert");
  const files = ["one", "two", "three"].map((stem) => ({
    name: `${stem}.png`,
    mimeType: "",
    buffer: Buffer.from(PNG.bytes),
  }));
  await page.locator("input[type=file]").setInputFiles(files);
  await button("Convert 3 files").click();
  await page.getByText("3 of 3 converted").waitFor();
  await user.remove(ok(await user.get("/v2/conversions?name=two.png")).items[0].output);
  const before = saved.length;
  await link("Download all").click();
  await dialog.getByText("One of these results has been deleted").waitFor();
  await button("Close").click();
  await link("Download two.webp").waitFor({ state: "detached" });
  expect(namesIn(await download("Download all"))).toEqual(["one.webp", "three.webp"]);
  expect(saved.slice(before)).toEqual(["converted.zip"]);
});

test("a job whose secret is no password can be retried", async () => {
  const cookies = JSON.stringify([{ name: "a", value: "b", domain: "127.0.0.1" }]);
  const steps = [{ op: "convert", to: "pdf", wait_seconds: 30, cookies }];
  const { id } = ok(await user.post("/v2/jobs", { inputs: [(await upload("in.html", "page.html")).id], steps }), 202);
  ok(await user.post(`/v2/jobs/${id}/cancel`));
  const retry = ok(await user.post(`/v2/jobs/${id}/retry`, { passwords: { "steps[0].cookies": cookies } }), 202);
  ok(await user.post(`/v2/jobs/${retry.id}/cancel`));
});

test("a download after the session has ended shows the sign-in form, and saves nothing", async () => {
  await picture("late.png");
  await service.cli("account", "set", user.account, "--admin");
  await openHistory();
  await link("Download late.jpg").waitFor();
  const before = saved.length;

  async function expectSignIn(name) {
    await link(name).waitFor();
    // Nothing but the click may notice that the session is gone.
    await page.route("**/api/v1/**", async (route) => {
      if (/content|export/.test(route.request().url())) queryDatabase(service, "delete from tickets");
      await route.continue();
    });
    await link(name).click();
    await button("Sign in").waitFor();
    await page.unrouteAll();
  }
  await expectSignIn("Download late.jpg");

  await page.getByLabel("Name", { exact: true }).fill(user.account);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await button("Sign in").click();
  await link("Download late.jpg").waitFor();
  await page.goto("/#/admin/audit");
  await expectSignIn("Export CSV");
  expect(saved.slice(before)).toEqual([]);
});
