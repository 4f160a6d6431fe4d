import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/folders";
import { hasMinio, sharedMinio } from "../support/minio";
import { startService } from "../support/service";
import { tool, until } from "../support/tools";
import { signedInPage } from "./browser";
import { add, button, download, file, input } from "./convert-page";

describe.skipIf(!hasMinio)("on S3", () => {
  let service = null;

  beforeAll(async () => {
    service = await startService({ toml: (await sharedMinio()).toml });
  });
  afterAll(() => service?.stop("SIGKILL"));

  test("a file's content honours Range", async () => {
    // The service reads it from the store in three pieces.
    const bytes = Buffer.from(randomBytes(2_600_000).toString("hex"));
    const size = bytes.length;
    const authorization = `Bearer ${readFileSync(join(service.dataDir, "initial-key"), "utf8").trim()}`;
    const body = new FormData();
    body.set("file", new File([bytes], "digits.txt"));
    const upload = await fetch(`${service.url}/v2/files`, { method: "POST", headers: { authorization }, body });
    const url = `${service.url}/v2/files/${(await upload.json()).id}/content`;

    for (const [range, status, contentRange, expected] of [
      ["0-1", 206, `bytes 0-1/${size}`, bytes.subarray(0, 2)],
      ["7-4999999", 206, `bytes 7-4999999/${size}`, bytes.subarray(7, 5_000_000)],
      ["1000000-", 206, `bytes 1000000-${size - 1}/${size}`, bytes.subarray(1_000_000)],
      ["-10", 206, `bytes ${size - 10}-${size - 1}/${size}`, bytes.subarray(-10)],
      [`${size - 1}-${size + 99}`, 206, `bytes ${size - 1}-${size - 1}/${size}`, bytes.subarray(-1)],
      [`${size}-`, 416, `bytes */${size}`, Buffer.alloc(0)],
      ["0-1,5-6", 200, null, bytes],
    ]) {
      const response = await fetch(url, { headers: { authorization, range: `bytes=${range}` } });
      const same = expected.equals(await response.bytes());
      expect([range, response.status, response.headers.get("content-range"), same]).toEqual([
        range,
        status,
        contentRange,
        true,
      ]);
    }
  });

  test("the browser talks to the service alone, and a video's preview seeks", async () => {
    const video = join(tempDir("video"), "noise.mkv");
    // Noise does not compress, so a few small frames make a file of more than one piece.
    const source = "-f lavfi -i color=gray:s=160x120:r=1:d=30,noise=alls=100:allf=t";
    tool("ffmpeg", ...`-v error ${source} -c:v libx264 -preset ultrafast -g 1 -qp 15`.split(" "), video);
    const { page, problems } = await signedInPage(service);
    await add(page, input("quadrants.png"), file("noise.mkv", readFileSync(video)));
    await button(page, "Convert 2 files").click();
    const picture = await download(page, "quadrants.webp");
    await button(page, "Preview quadrants.webp").click();
    const width = await until(() => page.locator("dialog img").evaluate((image) => image.naturalWidth), "the preview");
    expect(tool("identify", "-format", "%m %w", picture)).toBe(`WEBP ${width}`);
    await button(page, "Close").click();

    await page.getByRole("button", { name: "Preview noise.mp4" }).click();
    const player = page.locator("dialog video");
    await until(() => player.evaluate((element) => element.readyState > 0), "the video's length");
    const reached = await player.evaluate((element) => {
      element.currentTime = 25;
      return new Promise((resolve) => element.addEventListener("seeked", () => resolve(element.currentTime)));
    });
    expect(reached).toBe(25);
    expect(problems).toEqual([]);
    await page.context().close();
  });
});
