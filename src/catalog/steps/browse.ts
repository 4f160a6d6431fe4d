import type { OptionValues } from "../../core/records";
import { PRINT_PAGE, SCREENSHOT_PAGE } from "../operations/chromium";
import { REWRITE_PDF } from "../operations/pdf";
import { PAGE_QUALITY, PAGE_RANGE } from "../options/pages";
import { type OptionFault, type OptionSpec, option } from "../options/spec";
import * as web from "../options/web";
import { FAIL_ON_STATUS, REQUEST_OPTIONS } from "../options/web-requests";
import { stage, withOptions } from "../plan";
import type { StepKind } from "./step";

const TARGET = option({
  key: "to",
  label: "Format",
  group: "Output",
  help: "The format of the result.",
  type: "enum",
  values: ["pdf", "png", "jpg", "webp"],
  default: "pdf",
});

const MEDIA: OptionSpec = {
  ...web.PRINT_MEDIA,
  help: "Which of the page's styles apply. Default: print for pdf, and screen for a picture.",
  default: undefined,
};

const FOR_PDF: readonly OptionSpec[] = [...web.PAPER_OPTIONS, PAGE_RANGE];
const FOR_PICTURES: readonly OptionSpec[] = [...web.WINDOW_OPTIONS, PAGE_QUALITY];

const has = (specs: readonly OptionSpec[], key: string): boolean => specs.some((spec) => spec.key === key);

function checkBrowsing(values: OptionValues): OptionFault | undefined {
  const { to = TARGET.default } = values;
  const [own, others] = to === "pdf" ? [FOR_PDF, FOR_PICTURES] : [FOR_PICTURES, FOR_PDF];
  const key = Object.keys(values).find((given) => has(others, given) && !has(own, given));
  return key ? { key, problem: `left out when to is ${to}` } : web.checkPageOptions(values);
}

/** The address is an input, not an option, so that a job's steps never show a token in it. */
export const BROWSE: StepKind = {
  op: "browse",
  summary: "Opens the web address that a text file holds, and prints the page or takes a picture of it.",
  options: [
    TARGET,
    MEDIA,
    ...FOR_PDF.filter(({ key }) => key !== MEDIA.key),
    ...FOR_PICTURES.filter(({ key }) => !has(FOR_PDF, key)),
    option({ ...web.JAVASCRIPT, default: "true" }),
    ...web.WAITING_OPTIONS,
    FAIL_ON_STATUS,
    ...REQUEST_OPTIONS,
  ],
  gathers: false,
  check: checkBrowsing,
  plan(input, values) {
    if (input !== "txt") return undefined;
    const { to = TARGET.default } = values;
    const fixed = { from_address: true };
    const plan = to === "pdf" ? [stage(PRINT_PAGE, fixed), stage(REWRITE_PDF)] : [stage(SCREENSHOT_PAGE, fixed)];
    return withOptions(plan, { javascript: true, ...values });
  },
};
