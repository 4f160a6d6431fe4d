import { largestSide, WEB_QUALITY } from "../../../catalog/options/pictures";
import { ConvertdError } from "../../../core/errors";
import { encoderFor } from "../../../system/image-encoders";
import { openImage } from "../../../system/sharp";
import type { PageJob, ScreenshotOptions } from "../protocol";
import type { LoadedPage } from "./load";

async function heightOf({ session }: LoadedPage, { height, full_page }: ScreenshotOptions): Promise<number> {
  if (!full_page) return height;
  const { cssContentSize } = await session.send("Page.getLayoutMetrics");
  return Math.ceil(cssContentSize.height);
}

export async function takeScreenshot(page: LoadedPage, job: PageJob, options: ScreenshotOptions): Promise<void> {
  const { to, width, full_page, quality = WEB_QUALITY } = options;
  const height = await heightOf(page, options);
  const size = `The picture would be ${width} by ${height} pixels`;
  if (width * height > job.maxMegapixels * 1e6) {
    throw new ConvertdError("limit_exceeded", `${size}, over the server's limit of ${job.maxMegapixels} megapixels.`);
  }
  if (height > largestSide(to)) {
    throw new ConvertdError("limit_exceeded", `${size}, and ${to} holds at most ${largestSide(to)} a side.`);
  }
  const { data } = await page.session.send("Page.captureScreenshot", {
    format: "png",
    optimizeForSpeed: to !== "png",
    ...(full_page && { captureBeyondViewport: true, clip: { x: 0, y: 0, width, height, scale: 1 } }),
  });
  const png = Buffer.from(data, "base64");
  if (to === "png") return void (await Bun.write(job.output, png));
  // With the encoder of every other picture, a preset means the same here.
  const encoder = encoderFor(to, quality);
  await openImage(png).toFormat(encoder.format, encoder.options).toFile(job.output);
}
