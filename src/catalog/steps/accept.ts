import { ConvertdError, inField } from "../../core/errors";
import type { Family } from "../../core/families";
import type { OptionValue, OptionValues, Step } from "../../core/records";
import { nearest, quoted } from "../../core/spelling";
import { type Availability, missingPackages, needsOf } from "../availability";
import type { StepPlans } from "../cost";
import { FORMAT_IDS, FORMATS, type FormatId, formatOfMime, splitExtension } from "../formats";
import { explainContent } from "../formats/unconvertible";
import { type AcceptedOptions, acceptOptions, invalidOption, unknownOption } from "../options/accept";
import { requireInstalledValues } from "../options/installed";
import { assetsNamed } from "../options/spec";
import { type Plan, trace } from "../plan";
import { ROUTES, TARGETS } from "../routes";
import { acceptConversion } from "../routes/accept";
import { CONVERT_STEP, MAX_STEPS, STEP_KINDS, STEP_NAMES, stepGathers } from ".";
import { refuseContradictions } from "./contradictions";
import type { StepKind } from "./step";

/** A step as a request gives it. */
export type GivenStep = Readonly<Record<string, unknown>>;

export type AcceptedSteps = {
  /** Without their passwords. */
  steps: Step[];
  /** The passwords, by paths such as "steps[1].password". */
  secrets: OptionValues;
  /** The queue that the job waits in. */
  family: Family;
  /** The ids of what its worker must have installed. They are complete only if the type of every input is known. */
  needs: string[];
  gathers: boolean;
  plans: StepPlans;
};

type AcceptedStep = AcceptedOptions & { plan: Plan };

/** A file that a step will meet. Its type is unknown until the job runs if it comes out of an archive. */
type Expected = { name: string; mime: string | undefined };

const STEP_FIELDS = { target: "to", preset: "preset", optionPrefix: "" };

/** A job of several families waits in the queue of the one that is likely to take the longest. */
const SLOWEST_FIRST: readonly Family[] = ["video", "document", "archive", "audio", "image"];

function invalid(field: string, message: string): ConvertdError {
  return new ConvertdError("invalid_request", message, { field });
}

function readTarget(to: unknown): FormatId {
  const choices = `The targets are ${TARGETS.join(", ")}.`;
  if (to === undefined || to === null) throw invalid("to", `to is required. ${choices}`);
  if (typeof to !== "string") throw invalid("to", `to must be a string. ${choices}`);
  // Any extension of a format names it, so jpeg and JPG are jpg.
  const { stem, format } = splitExtension(`.${to.trim()}`);
  if (stem === "" && format && TARGETS.includes(format)) return format;
  throw new ConvertdError("unsupported_target", `${quoted(to)} is not a target. ${choices}`, { field: "to" });
}

function acceptConvert(available: Availability, given: GivenStep, sourceMime: string, paid: boolean): AcceptedStep {
  const { op: _op, to, preset, ...options } = given;
  if (preset !== undefined && preset !== null && typeof preset !== "string") {
    throw invalid("preset", 'preset must be the id of a preset, such as "web".');
  }
  const request = { sourceMime, target: readTarget(to), preset: preset ?? undefined, options };
  const accepted = acceptConversion(available, request, paid, STEP_FIELDS);
  return { ...accepted, options: { to: request.target, ...(preset ? { preset } : {}), ...accepted.options } };
}

function acceptKind(
  available: Availability,
  kind: StepKind,
  given: GivenStep,
  mime: string,
  paid: boolean,
): AcceptedStep {
  const { op: _op, ...options } = given;
  const accepted = acceptOptions(kind.options, options, paid, (key) => unknownOption(kind.op, kind.options, key));
  const values = { ...accepted.options, ...accepted.secrets };
  const fault = kind.check?.(values);
  if (fault) throw invalidOption(fault);
  const unpaid = paid ? undefined : kind.paidValue?.(values);
  if (unpaid) {
    throw new ConvertdError("tier_required", `${unpaid.value} needs the Pro or Max tier.`, { field: unpaid.key });
  }

  const format = formatOfMime(mime);
  const plan = kind.plan(format, values, available);
  if (!plan) {
    const message = explainContent(mime) ?? `${kind.op} does not take files of type ${mime}.`;
    throw new ConvertdError("not_applicable", message, { field: "op" });
  }
  const missing = missingPackages(available, plan, format);
  if (missing.length > 0) {
    const message = `${kind.op} on ${format ?? mime} needs the server to install: ${missing.join(", ")}.`;
    throw new ConvertdError("unsupported_target", message, { field: "op" });
  }
  requireInstalledValues(available, kind.options, values);
  return { ...accepted, plan };
}

/** Checks one step against one type of file, and plans it. An error's field is relative to the step. */
export function acceptStep(available: Availability, given: GivenStep, mime: string, paid: boolean): AcceptedStep {
  if (given.op === CONVERT_STEP.op) return acceptConvert(available, given, mime, paid);
  return acceptKind(available, kindOf(given.op), given, mime, paid);
}

function kindOf(op: unknown): StepKind {
  const kind = STEP_KINDS.find((known) => known.op === op);
  if (kind) return kind;
  const choices = `The operations are ${STEP_NAMES.join(", ")}.`;
  if (typeof op !== "string") throw invalid("op", `Each step needs op, a string. ${choices}`);
  const guess = nearest(op, STEP_NAMES);
  const message = `There is no operation ${quoted(op)}${guess ? `; did you mean ${guess}?` : "."} ${choices}`;
  throw new ConvertdError("unknown_operation", message, { field: "op" });
}

/** The formats that a step could be meant for, the likeliest first. */
function candidatesFor(given: GivenStep): FormatId[] {
  if (given.op !== CONVERT_STEP.op) {
    const kind = kindOf(given.op);
    return ["pdf" as const, ...FORMAT_IDS].filter((format) => kind.plan(format, {}));
  }
  const target = readTarget(given.to);
  return ROUTES.filter((route) => route.target === target).map(({ source }) => source);
}

/** For files of unknown types, it is enough that the step suits some type. Each is checked again when it is known. */
function acceptForSomeType(available: Availability, given: GivenStep, paid: boolean): AcceptedStep {
  let refusal: ConvertdError | undefined;
  for (const format of candidatesFor(given)) {
    try {
      return acceptStep(available, given, FORMATS[format].mime, paid);
    } catch (error) {
      if (!(error instanceof ConvertdError)) throw error;
      // A type that has the option, and refuses its value, says more than one that lacks the option.
      if (!refusal || refusal.code === "not_applicable") refusal = error;
    }
  }
  throw refusal;
}

/** A file out of an archive may be of any type, so its worker needs the engines for all that the step takes. */
function needsForAnyType(available: Availability, given: GivenStep, paid: boolean): string[] {
  return candidatesFor(given).flatMap((format) => {
    try {
      return needsOf(available, acceptStep(available, given, FORMATS[format].mime, paid).plan, format);
    } catch (error) {
      if (error instanceof ConvertdError) return [];
      throw error;
    }
  });
}

function acceptForFile(available: Availability, given: GivenStep, file: Expected, paid: boolean): AcceptedStep {
  if (file.mime === undefined) return acceptForSomeType(available, given, paid);
  try {
    return acceptStep(available, given, file.mime, paid);
  } catch (error) {
    const dependsOnFile = ["unsupported_target", "unknown_preset", "not_applicable"];
    if (!(error instanceof ConvertdError) || !dependsOnFile.includes(error.code)) throw error;
    // The file's name may tell more of unknown content than its type alone did.
    const blamesContent = error.message === explainContent(file.mime);
    const message = blamesContent ? explainContent(file.mime, file.name) : error.message;
    throw new ConvertdError(error.code, `${quoted(file.name)}: ${message}`, error.details);
  }
}

function readList(given: unknown): GivenStep[] {
  const example = '[{"op": "merge"}]';
  if (!Array.isArray(given) || given.length === 0) {
    throw invalid("steps", `steps must be a list of at least one step, such as ${example}.`);
  }
  if (given.length > MAX_STEPS) {
    throw invalid("steps", `A job has at most ${MAX_STEPS} steps, and this one has ${given.length}.`);
  }
  const wrong = given.findIndex((step) => typeof step !== "object" || step === null || Array.isArray(step));
  if (wrong >= 0) throw invalid(`steps[${wrong}]`, `Each step must be an object, as in ${example}.`);
  return given;
}

function requireAssets(plan: Plan, assetNames: readonly string[]): void {
  const named = plan.flatMap(({ operation, options }) => assetsNamed(operation.options, options));
  const missing = named.find(({ name }) => !assetNames.includes(name));
  if (!missing) return;
  const guess = nearest(missing.name, assetNames);
  const hint = guess ? `; did you mean ${quoted(guess)}?` : ".";
  const message = `${missing.key} must name an asset of the job, and there is none named ${quoted(missing.name)}${hint}`;
  throw new ConvertdError("invalid_value", message, { field: missing.key });
}

/** Files of one type meet the same plan, so the first stands for all. */
function oneOfEachType(files: readonly Expected[]): Expected[] {
  return [...Map.groupBy(files, ({ mime }) => mime).values()].flatMap((group) => group.slice(0, 1));
}

/**
 * Follows the inputs' types through the steps, and throws the error that the API answers with for the first mistake.
 * An input whose type is not known yet has an undefined `mime`. Without `assetNames`, a step may name any asset.
 */
export function acceptSteps(
  available: Availability,
  given: unknown,
  inputs: readonly Expected[],
  paid: boolean,
  assetNames?: readonly string[],
): AcceptedSteps {
  const list = readList(given);
  const steps: Step[] = [];
  const withSecrets: Step[] = [];
  const secrets: Record<string, OptionValue | undefined> = {};
  const stages: Plan[number][] = [];
  const plans: Map<string | undefined, Plan>[] = [];
  const needs: string[] = [];
  const knowsInputs = inputs.every(({ mime }) => mime !== undefined);
  let files = inputs;

  for (const [index, step] of list.entries()) {
    const planOfType = new Map<string | undefined, Plan>();
    plans.push(planOfType);
    try {
      files = oneOfEachType(files).map((file) => {
        const accepted = acceptForFile(available, step, file, paid);
        if (assetNames) requireAssets(accepted.plan, assetNames);
        steps[index] = { op: String(step.op), ...accepted.options };
        withSecrets[index] = { op: String(step.op), ...accepted.options, ...accepted.secrets };
        for (const [key, value] of Object.entries(accepted.secrets)) secrets[`steps[${index}].${key}`] = value;
        stages.push(...accepted.plan);
        planOfType.set(file.mime, accepted.plan);
        const format = formatOfMime(file.mime ?? "");
        needs.push(...needsOf(available, accepted.plan, format));
        if (knowsInputs && file.mime === undefined) needs.push(...needsForAnyType(available, step, paid));
        const { output } = trace(accepted.plan, format);
        return { name: file.name, mime: output && FORMATS[output].mime };
      });
    } catch (error) {
      throw inField(`steps[${index}].`, error);
    }
  }

  refuseContradictions(withSecrets);

  const families = SLOWEST_FIRST.filter((family) => stages.some(({ operation }) => operation.family === family));
  const family = families.find((candidate) => available.served.includes(candidate));
  if (!family) {
    const message = `No worker of this cluster converts the ${families[0]} family.`;
    throw new ConvertdError("unsupported_target", message, { field: "steps" });
  }
  return { steps, secrets, family, needs: [...new Set(needs)].sort(), plans, gathers: steps.some(stepGathers) };
}
