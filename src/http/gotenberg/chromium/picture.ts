import { readBoolean, readChoice, readInteger, readNumber, readText } from "../fields";
import { type Form, from, type OrderStep } from "../route";

/** The fields of the screenshot routes. */
export function pictureOptions(form: Form): OrderStep["options"] {
  const format = readChoice(form, "format", ["png", "jpeg", "webp"]) ?? "png";
  const quality = readInteger(form, "quality", { min: 0, max: 100 }) ?? 100;
  return {
    to: format === "jpeg" ? "jpg" : format,
    // An encoder takes 0 for 1.
    quality: format === "jpeg" ? Math.max(1, quality) : undefined,
    width: from("width", readInteger(form, "width") ?? 800),
    height: from("height", readInteger(form, "height") ?? 600),
    full_page: !readBoolean(form, "clip"),
    element: from("selector", readText(form, "selector")),
    pixel_ratio: from("deviceScaleFactor", readNumber(form, "deviceScaleFactor")),
    fast_encoding: readBoolean(form, "optimizeForSpeed"),
  };
}
