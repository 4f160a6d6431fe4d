import { FAMILIES, type Family } from "../core/families";
import type { Step } from "../core/records";
import { type Availability, missingPackages, pooled } from "./availability";
import { FORMAT_IDS, type FormatId } from "./formats";
import { withInstalledValues } from "./options/installed";
import type { OptionSpec } from "./options/spec";
import { acceptForSomeWorker, type Workforce } from "./placement";
import { type Plan, trace } from "./plan";
import { ROUTES } from "./routes";
import {
  type AcceptedRequest,
  acceptConversion,
  type ConversionRequest,
  offeredRoutes,
  requireOneResult,
} from "./routes/accept";
import { plansOf } from "./routes/choose-plan";
import type { Route } from "./routes/route";
import { CONVERT_STEP, STEP_KINDS } from "./steps";
import { type AcceptedSteps, acceptStep, acceptSteps } from "./steps/accept";
import type { StepKind } from "./steps/step";

export type { AcceptedRequest, AcceptedSteps, ConversionRequest };

/** A step as this installation offers it to one tier. */
export type OfferedStep = {
  op: string;
  summary: string;
  gathers: boolean;
  accepts: FormatId[];
  /** Whether it also takes files of types that have no record in the catalog. */
  acceptsAnyType: boolean;
  options: OptionSpec[];
};

/** The routes and steps as this installation can run them. What an `accept` method throws is the API's answer. */
export type Catalog = {
  /** Each source with the routes on offer, leaving out those whose engine is missing. */
  offered(paid: boolean): { source: FormatId; routes: Route[] }[];
  offeredSteps(paid: boolean): OfferedStep[];
  /** By `op`, the packages without which a step cannot take a PDF. */
  missingPackages(): Record<string, string[]>;
  /** Stays the same for as long as what is offered does. */
  fingerprint(): string;
  accept(request: ConversionRequest, paid: boolean): AcceptedRequest;
  /** An input whose type is not known yet has an undefined `mime`, and passes if the steps suit some type. */
  acceptSteps(
    steps: unknown,
    inputs: readonly { name: string; mime: string | undefined }[],
    paid: boolean,
    assetNames?: readonly string[],
  ): AcceptedSteps;
  /** What an accepted step, with its passwords put back, does with a file of this type. */
  plan(step: Step, mime: string): Plan;
};

const CONVERSION_FIELDS = { target: "target_format", preset: "preset.id", optionPrefix: "options." };

function canRun(worker: Availability, kind: StepKind, format: FormatId | undefined): boolean {
  const plan = kind.plan(format, {}, worker);
  if (!plan || missingPackages(worker, plan, format).length > 0) return false;
  return plan.some(({ operation }) => worker.served.includes(operation.family));
}

function offerStep(workers: readonly Availability[], kind: StepKind, paid: boolean): OfferedStep {
  const able = workers.filter((worker) => FORMAT_IDS.some((format) => canRun(worker, kind, format)));
  const isTaken = (format: FormatId | undefined): boolean => able.some((worker) => canRun(worker, kind, format));
  return {
    op: kind.op,
    summary: kind.summary,
    gathers: kind.gathers,
    accepts: FORMAT_IDS.filter(isTaken),
    acceptsAnyType: isTaken(undefined),
    options: withInstalledValues(pooled(able), kind.options).filter((option) => paid || !option.proOnly),
  };
}

function offerConvert(routes: readonly Route[]): OfferedStep {
  const targets = [...new Set(routes.map(({ target }) => target))];
  return {
    ...CONVERT_STEP,
    accepts: [...new Set(routes.map(({ source }) => source))],
    acceptsAnyType: false,
    options: CONVERT_STEP.options.map((option) => (option.key === "to" ? { ...option, values: targets } : option)),
  };
}

/** `workforce` is asked on every call, because a cluster's workers come and go. */
export function catalogFollowing(workforce: () => Workforce): Catalog {
  return {
    offered: (paid) =>
      FORMAT_IDS.map((source) => ({ source, routes: offeredRoutes(workforce().live, source, paid) })).filter(
        ({ routes }) => routes.length > 0,
      ),

    offeredSteps(paid) {
      const { live } = workforce();
      const convert = offerConvert(FORMAT_IDS.flatMap((source) => offeredRoutes(live, source, paid)));
      const others = STEP_KINDS.map((kind) => offerStep(live, kind, paid));
      return [convert, ...others].filter(({ accepts }) => accepts.length > 0);
    },

    missingPackages() {
      const available = pooled(workforce().live);
      // A cluster with no worker for documents lacks a machine, not a package.
      const kinds = available.served.includes("document") ? STEP_KINDS : [];
      const missingFor = (kind: StepKind): string[] =>
        missingPackages(available, kind.plan("pdf", {}, available) ?? [], "pdf");
      return Object.fromEntries(kinds.map((kind) => [kind.op, missingFor(kind)]));
    },

    fingerprint: () =>
      workforce()
        .live.map(({ installed, served }) => [...served, ...installed].join(" "))
        .join("\n"),

    accept: (request, paid) =>
      acceptForSomeWorker(workforce(), (available) =>
        requireOneResult(acceptConversion(available, request, paid, CONVERSION_FIELDS), CONVERSION_FIELDS),
      ),
    acceptSteps: (steps, inputs, paid, assetNames) =>
      acceptForSomeWorker(workforce(), (available) => acceptSteps(available, steps, inputs, paid, assetNames)),
    // The tier was checked when the job was accepted. That also holds for files that come out of an archive,
    // because what is paid for depends on the target and never on the source. A test keeps it so.
    plan: (step, mime) => acceptStep(pooled(workforce().live), step, mime, true).plan,
  };
}

export function createCatalog(installed: Iterable<string>, served: readonly Family[] = FAMILIES): Catalog {
  const workforce = { live: [{ installed: new Set(installed), served }], gone: [] };
  return catalogFollowing(() => workforce);
}

/** The catalog as it would be with every engine installed, for checking a request away from the server. */
export function fullCatalog(): Catalog {
  const plans = [
    ...ROUTES.flatMap((route) => plansOf(route).map((plan) => ({ plan, source: route.source }))),
    ...STEP_KINDS.flatMap((kind) => FORMAT_IDS.map((source) => ({ plan: kind.plan(source, {}) ?? [], source }))),
  ];
  return createCatalog(plans.flatMap(({ plan, source }) => trace(plan, source).needs.map(({ id }) => id)));
}
