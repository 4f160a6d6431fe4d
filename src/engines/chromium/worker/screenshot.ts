import { invalidOption } from "../../../catalog/options/accept";
import { largestSide, WEB_QUALITY } from "../../../catalog/options/pictures";
import { ConvertdError } from "../../../core/errors";
import { encoderFor } from "../../../system/image-encoders";
import { openImage } from "../../../system/sharp";
import type { PageJob, ScreenshotOptions } from "../protocol";
import type { Box, LoadedPage } from "./load";

async function boxOfElement({ call }: LoadedPage, selector: string): Promise<Box> {
  const match = await call("hasMatch", selector);
  if (match === "invalid") throw invalidOption({ key: "element", problem: "a valid CSS selector" });
  const box = match ? await call("boxOf", selector) : undefined;
  if (box && box.width > 0 && box.height > 0) return box;
  throw invalidOption({ key: "element", problem: "a selector of something that the page shows" });
}

/** The part of the page to take, unless it is what the window shows. */
async function clipOf(page: LoadedPage, { width, full_page, element }: ScreenshotOptions): Promise<Box | undefined> {
  if (element) return boxOfElement(page, element);
  if (!full_page) return undefined;
  const { cssContentSize } = await page.session.send("Page.getLayoutMetrics");
  return { x: 0, y: 0, width, height: Math.ceil(cssContentSize.height) };
}

/** Throws unless a picture can be made of an area of this size. */
export function requirePossibleSize(
  area: Pick<Box, "width" | "height">,
  job: PageJob,
  options: ScreenshotOptions,
): void {
  const { to, pixel_ratio } = options;
  const width = Math.round(area.width * pixel_ratio);
  const height = Math.round(area.height * pixel_ratio);
  // Chromium never answers a request for a picture without pixels.
  if (width < 1 || height < 1) throw invalidOption({ key: "pixel_ratio", problem: "large enough to leave a pixel" });
  const size = `The picture would be ${width} by ${height} pixels`;
  if (width * height > job.maxMegapixels * 1e6) {
    throw new ConvertdError("limit_exceeded", `${size}, over the server's limit of ${job.maxMegapixels} megapixels.`);
  }
  if (Math.max(width, height) > largestSide(to)) {
    throw new ConvertdError("limit_exceeded", `${size}, and ${to} holds at most ${largestSide(to)} a side.`);
  }
}

export async function takeScreenshot(page: LoadedPage, job: PageJob, options: ScreenshotOptions): Promise<void> {
  const { to, fast_encoding = false, quality = WEB_QUALITY } = options;
  const clip = await clipOf(page, options);
  if (clip) requirePossibleSize(clip, job, options);
  const { data } = await page.session.send("Page.captureScreenshot", {
    format: "png",
    optimizeForSpeed: fast_encoding || to !== "png",
    ...(clip && { captureBeyondViewport: true, clip: { ...clip, scale: 1 } }),
  });
  const png = Buffer.from(data, "base64");
  if (to === "png") return void (await Bun.write(job.output, png));
  // With the encoder of every other picture, a preset means the same here.
  const encoder = encoderFor(to, quality);
  await openImage(png).toFormat(encoder.format, encoder.options).toFile(job.output);
}
