import { readInteger, readText } from "../fields";
import { type Form, from, type OrderStep, step } from "../route";

// Our own watermark stands in for LibreOffice's, whose colour, size, angle and font cannot be set in every version.

const LIGHT_GREEN = 0x7fff7f;
const TENTHS_IN_CIRCLE = 3600;

function lineStep(form: Form): OrderStep[] {
  const color = readInteger(form, "nativeWatermarkColor", { min: 0, max: 0xffffff }) ?? LIGHT_GREEN;
  const height = readInteger(form, "nativeWatermarkFontHeight", { min: 0 });
  const tenths = readInteger(form, "nativeWatermarkRotateAngle") ?? 0;
  const text = readText(form, "nativeWatermarkText");
  if (text === undefined) return [];
  const options = {
    text: from("nativeWatermarkText", text),
    color: from("nativeWatermarkColor", `#${color.toString(16).padStart(6, "0")}`),
    font_size: from("nativeWatermarkFontHeight", height || undefined),
    angle: from("nativeWatermarkRotateAngle", (tenths % TENTHS_IN_CIRCLE) / 10),
    font: from("nativeWatermarkFontName", readText(form, "nativeWatermarkFontName")),
    // Behind the content, a slide's background would hide it.
    opacity: 0.5,
  };
  return [step("watermark", options, "nativeWatermarkText")];
}

/** The fields for colour, size, angle and font apply to the single line only. */
function tiledStep(form: Form): OrderStep[] {
  const field = "nativeTiledWatermarkText";
  const text = readText(form, field);
  return text === undefined ? [] : [step("watermark", { text: from(field, text), position: "tile" }, field)];
}

export function nativeWatermarkSteps(form: Form): OrderStep[] {
  return [...lineStep(form), ...tiledStep(form)];
}
