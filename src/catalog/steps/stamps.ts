import type { OptionValues } from "../../core/records";
import { isOfKind } from "../formats";
import { NUMBER_PAGES, WATERMARK_PDF } from "../operations/pdf-edits";
import { WATERMARK_IMAGE } from "../operations/sharp";
import type { OptionFault } from "../options/spec";
import { stage, withOptions } from "../plan";
import { pdfStep, type StepKind } from "./step";

function checkOneMark(options: OptionValues): OptionFault | undefined {
  const given = (key: string): boolean => options[key] !== undefined;
  if (!given("text") && !given("image")) return { key: "text", problem: "given, or else image" };
  const forText = ["text", "font_size", "color", "font", "bold"].find(given);
  if (given("image") && forText) return { key: forText, problem: "left out when image is given" };
  if (given("size") && given("font_size")) return { key: "font_size", problem: "left out when size is given" };
  return undefined;
}

const onPdf = pdfStep({
  op: "watermark",
  summary: "Puts text, a picture or stationery on each page. A picture stays a picture.",
  operation: WATERMARK_PDF,
  check: checkOneMark,
});

export const STAMP_STEPS: readonly StepKind[] = [
  {
    ...onPdf,
    plan(input, options, available) {
      const isPicture = input !== undefined && isOfKind(input, "image");
      return isPicture ? withOptions([stage(WATERMARK_IMAGE)], options) : onPdf.plan(input, options, available);
    },
  },
  pdfStep({
    op: "page_numbers",
    summary: "Prints a number, or a Bates number, on each page.",
    operation: NUMBER_PAGES,
  }),
];
