import { type OptionSpec, option, targetOption } from "../options/spec";
import { ROUTES, TARGETS } from "../routes";
import { ARCHIVE_STEPS } from "./archive";
import { BROWSE } from "./browse";
import { PDF_STEPS } from "./pdf";
import { STAMP_STEPS } from "./stamps";
import type { StepKind } from "./step";
import { THUMBNAIL_STEPS } from "./thumbnails";

export const MAX_STEPS = 20;
export const MAX_OUTPUTS = 10_000;

const PRESET = option({
  key: "preset",
  label: "Preset",
  group: "Output",
  help: "A named set of options. Default: the first that the route has.",
  type: "enum",
  values: [...new Set(ROUTES.flatMap(({ presets }) => presets.map(({ id }) => id)))],
});

/** `convert` differs from the other steps: each file's route decides its plan and its further options. */
export const CONVERT_STEP: Pick<StepKind, "op" | "summary" | "options" | "gathers"> = {
  op: "convert",
  summary: "Converts each file to another format. It also takes the options of that route, as /v2/formats lists them.",
  options: [targetOption(TARGETS), PRESET],
  gathers: false,
};

/** Every declaration of an option of some route. Several may share a key, with other bounds or help. */
export const ROUTE_OPTIONS: readonly OptionSpec[] = [
  ...new Map(ROUTES.flatMap(({ options }) => options).map((spec) => [JSON.stringify(spec), spec])).values(),
];

/** Every step but `convert`. */
export const STEP_KINDS: readonly StepKind[] = [
  ...PDF_STEPS,
  ...STAMP_STEPS,
  ...THUMBNAIL_STEPS,
  ...ARCHIVE_STEPS,
  BROWSE,
];

export const STEP_NAMES: readonly string[] = [CONVERT_STEP.op, ...STEP_KINDS.map(({ op }) => op)];

export function stepGathers({ op }: { op: string }): boolean {
  return STEP_KINDS.some((kind) => kind.op === op && kind.gathers);
}
