import type { OptionValues } from "../../core/records";
import { isOfKind } from "../formats";
import { NUMBER_PAGES, WATERMARK_PDF } from "../operations/pdf-edits";
import { WATERMARK_IMAGE } from "../operations/sharp";
import { invalidOption } from "../options/accept";
import type { OptionFault } from "../options/spec";
import { PDF_ONLY_MARK_OPTIONS } from "../options/stamps";
import { type Plan, stage, withOptions } from "../plan";
import { pdfStep, type StepKind } from "./step";

const FOR_TEXT = [
  ...["text", "font_size", "color", "font", "bold", "italic", "align", "placeholders", "letters", "outline_color"],
  ...["background", "padding", "border_width", "border_color", "rounded"],
];

/** Only one option of each list may be given. */
const ALTERNATIVES = [
  ["size", "font_size", "page_share", "scale"],
  ["angle", "diagonal"],
  ["text", "scale"],
  ["text", "match_pages"],
];

function checkOneMark(options: OptionValues): OptionFault | undefined {
  const given = (key: string): boolean => options[key] !== undefined;
  if (!given("text") && !given("image")) return { key: "text", problem: "given, or else image" };
  const forText = FOR_TEXT.find(given);
  if (given("image") && forText) return { key: forText, problem: "left out when image is given" };
  for (const keys of ALTERNATIVES) {
    const [first, second] = keys.filter(given);
    if (second) return { key: second, problem: `left out when ${first} is given` };
  }
  return undefined;
}

function planForPicture(options: OptionValues): Plan {
  const misplaced = PDF_ONLY_MARK_OPTIONS.find(({ key }) => options[key] !== undefined);
  if (misplaced) {
    throw invalidOption({
      key: misplaced.key,
      problem: "left out for a picture, unless a convert step makes it a PDF",
    });
  }
  return withOptions([stage(WATERMARK_IMAGE)], options);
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
      return isPicture ? planForPicture(options) : onPdf.plan(input, options, available);
    },
  },
  pdfStep({
    op: "page_numbers",
    summary: "Prints a number, or a Bates number, on each page.",
    operation: NUMBER_PAGES,
  }),
];
