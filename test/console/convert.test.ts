import { afterAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inputPath, tempDir } from "../support/folders";
import { startService } from "../support/service";
import { tool, until } from "../support/tools";
import { add, button, file, input, link, newUser } from "./convert-page";

const UNLIMITED = "[limits]\nconversions_per_minute = 0\nrequests_per_minute = 0\n";
const service = await startService({ toml: UNLIMITED });
afterAll(() => service.stop("SIGKILL"));

const group = (page, format) => page.getByRole("region", { name: `${format} files` });

async function download(page, name) {
  const [started] = await Promise.all([page.waitForEvent("download"), link(page, name).click()]);
  const path = join(tempDir("download"), started.suggestedFilename());
  await started.saveAs(path);
  return path;
}

async function previewOf(page, name, selector, read) {
  await button(page, `Preview ${name}`).click();
  const seen = await until(() => page.locator(`dialog ${selector}`).evaluate(read), `the preview of ${name}`);
  await button(page, "Close").click();
  return seen;
}

function unpacked(archive) {
  const folder = tempDir("unpacked");
  tool("bsdtar", "-xf", archive, "-C", folder);
  return folder;
}

const codecOf = (path) => tool("ffprobe", "-v", "error", "-show_entries", "stream=codec_name", "-of", "csv=p=0", path);

test("converts a file of each family, with options, previews and downloads", async () => {
  const { page, problems } = await newUser(service);
  const names = ["quadrants.png", "phone.wav", "clip.mov", "report.docx", "tree.tar.gz"];
  await add(page, ...names.map((name) => input(name)));
  await group(page, "PNG").getByLabel("Convert to").selectOption("jpg");
  await button(group(page, "PNG"), "Options").click();
  await page.getByLabel("Width", { exact: true }).fill("40");

  await link(page, "History").click();
  await page.getByText("No conversions yet").waitFor();
  await link(page, "Convert").click();
  await button(page, "Convert 5 files").click();
  await page.getByText("5 of 5 converted").waitFor();

  const [image, audio, video, pdf, zip] = ["quadrants.jpg", "phone.mp3", "clip.mp4", "report.pdf", "tree.zip"];
  expect(tool("identify", "-format", "%m %w", await download(page, `Download ${image}`))).toBe("JPEG 40");
  const folder = unpacked(await download(page, "Download all"));
  expect(codecOf(join(folder, audio))).toContain("mp3");
  expect(codecOf(join(folder, video))).toContain("h264");
  expect(tool("pdftotext", join(folder, pdf), "-")).toContain("Bravo");
  expect(tool("diff", "-r", "--no-dereference", unpacked(join(folder, zip)), unpacked(inputPath(names[4])))).toBe("");

  expect(await previewOf(page, image, "img", (element) => element.naturalWidth)).toBe(40);
  expect(await previewOf(page, audio, "audio", (element) => element.readyState)).toBeGreaterThan(0);
  expect(await previewOf(page, video, "video", (element) => element.videoWidth)).toBeGreaterThan(0);
  const framed = page.waitForResponse(/inline=1/);
  await button(page, `Preview ${pdf}`).click();
  expect((await framed).headers()["content-disposition"]).toBe("inline");
  expect(problems).toEqual([]);
  await page.context().close();
});

test("scripts in files and markup in names stay text", async () => {
  const { page, problems } = await newUser(service);
  const script = "<script>console.error('a script ran')</script>";
  const stem = `<img src="x" onerror='console.error(1)'> Größe`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">${script}<rect width="9" height="9"/></svg>`;
  await add(
    page,
    file(`${stem}.svg`, svg),
    file("page.html", `<!doctype html><html><body>${script}<p>Hello</p></body>`),
  );
  await group(page, "HTML").getByLabel("Convert to").selectOption("html");
  await page.getByText(`${stem}.svg`).waitFor();
  await button(page, "Convert 2 files").click();
  expect(await previewOf(page, `${stem}.webp`, "img", (element) => element.naturalWidth)).toBeGreaterThan(0);
  expect(await previewOf(page, "page.html", "pre", (element) => element.textContent)).toMatch(/<body.*Hello/s);
  await link(page, "History").click();
  await page.getByText(`${stem}.svg`).waitFor();
  expect(await page.locator("main img").count()).toBe(0);

  const { items } = await page.evaluate(async () => (await fetch("api/v1/conversions")).json());
  expect(items).toHaveLength(2);
  for (const { input_file_id } of items) {
    const saved = page.waitForEvent("download");
    await page.evaluate((id) => location.assign(`api/v1/files/${id}/content?inline=1`), input_file_id);
    expect(readFileSync(await (await saved).path(), "utf8")).toContain(script);
  }
  expect(problems).toEqual([]);
  await page.context().close();
});

test("the history filters, retries with a password and deletes", async () => {
  const { page, problems } = await newUser(service);
  const locked = join(tempDir("locked"), "locked.pdf");
  tool("qpdf", "--encrypt", "sesame", "owner", "256", "--", inputPath("report.pdf"), locked);
  await add(page, file("locked.pdf", readFileSync(locked)), input("quadrants.png"));
  await group(page, "PDF").getByLabel("Convert to").selectOption("txt");
  await page.getByLabel("Password that opens the file").fill("wrong");
  await button(page, "Convert 2 files").click();
  await page.getByRole("form", { name: "Unlock locked.pdf" }).waitFor();

  await link(page, "History").click();
  await page.getByText("quadrants.png").waitFor();
  await page.getByLabel("Status").selectOption("failed");
  await page.getByText("quadrants.png").waitFor({ state: "detached" });
  await button(page, "Retry locked.pdf").click();
  await page.getByRole("dialog").getByLabel("Password that opens the file").fill("sesame");
  await page.keyboard.press("Enter");
  expect(readFileSync(await download(page, "Download locked.txt"), "utf8")).toContain("Bravo");

  const before = service.objects().length;
  await page.getByLabel("Name", { exact: true }).fill("quad");
  await link(page, "Download locked.txt").waitFor({ state: "detached" });
  await button(page, "Delete quadrants.png").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.getByText("files deleted").waitFor();
  await until(() => service.objects().length === before - 2, "both files to leave the storage");
  expect(problems).toEqual([]);
  await page.context().close();
});

test("a free account meets its limits in plain words, and waits for the rate", async () => {
  await using strict = await startService({ toml: "[console]\nconversions_per_minute = 1\n" });
  const { page, problems, name } = await newUser(strict, "free");
  const pictures = ["a.png", "b.png"].map((as) => input("quadrants.png", as));
  await add(page, file("large.png", Buffer.alloc(10 * 2 ** 20 + 1)), ...pictures);
  await page.getByText("Your tier takes files of up to 10 MB.").waitFor();
  await button(page.getByRole("form", { name: "b.png" }), "Options").click();
  expect(await page.getByLabel("Keep metadata").count()).toBe(0);
  await page.getByLabel("Background").fill("no colour");
  await button(page, "Convert 2 files").click();
  await page.getByText(/^Background must be/).waitFor();

  await page.getByLabel("Background").fill("");
  await button(page, "Convert 1 file").click();
  await link(page, "Download a.webp").waitFor();
  await page.getByText("It goes on by itself").waitFor();
  await button(page, "Cancel b.png").click();
  await button(page, "Convert 1 file").click();
  await page.getByText("It goes on by itself").waitFor();
  await strict.cli("job", "cancel", "--account", name);
  await page.getByText("An admin cancelled this.").waitFor();
  expect(problems).toEqual([]);
  await page.context().close();
});
