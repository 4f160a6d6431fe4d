import { ConvertdError, inField } from "../../core/errors";
import type { Family } from "../../core/families";
import { quoted } from "../../core/spelling";
import { type Availability, missingPackages, needsOf, pooled } from "../availability";
import { FORMATS, type FormatId, formatOfMime } from "../formats";
import { splitArchiveHint, whyUnconvertible } from "../formats/unconvertible";
import {
  type AcceptedOptions,
  acceptOptions,
  invalidOption,
  listOptions,
  unknownOption,
  withDefaults,
} from "../options/accept";
import { requireInstalledValues, withInstalledValues } from "../options/installed";
import { isAllSheets } from "../options/sheets";
import type { Preset } from "../options/spec";
import { type Plan, withOptions } from "../plan";
import { findRoute, ROUTES, routesFrom } from ".";
import { choosePlan, installedPlan } from "./choose-plan";
import type { Route } from "./route";

export type ConversionRequest = {
  sourceMime: string;
  /** The file's name, by which a refusal tells what it was meant to be. */
  sourceName?: string;
  target: string;
  /** Default: the route's first. */
  preset?: string;
  options?: Record<string, unknown>;
  preserveMetadata?: boolean;
};

export type AcceptedRequest = AcceptedOptions & {
  source: FormatId;
  route: Route;
  preset: Preset;
  plan: Plan;
  family: Family;
  needs: string[];
};

/** What a request calls the parts of a conversion, for the `field` of an error. */
export type FieldNames = { target: string; preset: string; optionPrefix: string };

/** The routes that some one of the workers can run. */
export function offeredRoutes(workers: readonly Availability[], source: FormatId | undefined, paid: boolean): Route[] {
  return routesFrom(source).flatMap((route) => {
    if (!paid && !route.freeAllowed) return [];
    const able = workers.filter((worker) => worker.served.includes(route.family) && installedPlan(worker, route));
    return able.length > 0 ? [{ ...route, options: withInstalledValues(pooled(able), route.options) }] : [];
  });
}

function acceptRoute(available: Availability, request: ConversionRequest, paid: boolean, field: string): Route {
  const { sourceMime, target } = request;
  const refuse = (message: string): ConvertdError => new ConvertdError("unsupported_target", message, { field });
  const source = formatOfMime(sourceMime);
  const route = findRoute(source, target);
  if (!route) {
    const targets = offeredRoutes([available], source, paid).map((offered) => offered.target);
    if (targets.length === 0) throw refuse(whyUnconvertible(sourceMime, request.sourceName));
    const advice = `Its targets are ${targets.join(", ")}.${splitArchiveHint(request.sourceName)}`;
    throw refuse(`${sourceMime} cannot be converted to ${quoted(target)}. ${advice}`);
  }
  if (!available.served.includes(route.family)) {
    throw refuse(`No worker of this cluster converts the ${route.family} family.`);
  }
  if (!installedPlan(available, route)) {
    const missing = missingPackages(available, route.plan, source);
    throw refuse(`Converting ${source} to ${target} needs the server to install: ${missing.join(", ")}.`);
  }
  if (!paid && !route.freeAllowed) {
    throw new ConvertdError("tier_required", `${target} needs the Pro or Max tier.`, { field });
  }
  return route;
}

function acceptPreset(route: Route, id: string | undefined, field: string): Preset {
  const preset = id === undefined ? route.presets[0] : route.presets.find((known) => known.id === id);
  if (preset) return preset;
  const valid = route.presets.map((known) => known.id).join(", ");
  const message = `${FORMATS[route.source].mime} to ${route.target} has no preset ${quoted(id ?? "")}. Its presets are ${valid}.`;
  throw new ConvertdError("unknown_preset", message, { field });
}

function refuseOption(route: Route, key: string): ConvertdError {
  const isKnownElsewhere = ROUTES.some((other) => other.options.some((option) => option.key === key));
  if (!isKnownElsewhere) return unknownOption("This conversion", route.options, key);
  const message = `${key} does not apply to this conversion to ${route.target}. ${listOptions(route.options)}`;
  return new ConvertdError("not_applicable", message, { field: key });
}

export function requireMetadataAllowed(preserveMetadata: boolean | undefined, paid: boolean): void {
  if (!preserveMetadata || paid) return;
  const field = "preserve_metadata";
  throw new ConvertdError("tier_required", `${field} needs the Pro or Max tier.`, { field });
}

const ONLY_IN_JOB = 'which only a job can return. Set it on a convert step of /v2/run or "convertd run"';

/** A conversion has one result, whereas a job's step may have many. */
export function requireOneResult(accepted: AcceptedRequest, fields: FieldNames): AcceptedRequest {
  const forJobs = accepted.route.options.find(({ key, jobOnly }) => jobOnly && accepted.options[key]);
  if (forJobs) {
    const problem = `left out here. It gives further files, ${ONLY_IN_JOB}`;
    throw inField(fields.optionPrefix, invalidOption({ key: forJobs.key, problem }));
  }
  if (!isAllSheets(accepted.options.sheet)) return accepted;
  const problem = `a number or a name here. all gives one file a sheet, ${ONLY_IN_JOB}`;
  throw inField(fields.optionPrefix, invalidOption({ key: "sheet", problem }));
}

/** Throws the error that the API answers with, or returns what to run. */
export function acceptConversion(
  available: Availability,
  request: ConversionRequest,
  paid: boolean,
  fields: FieldNames,
): AcceptedRequest {
  const route = acceptRoute(available, request, paid, fields.target);
  const preset = acceptPreset(route, request.preset, fields.preset);
  requireMetadataAllowed(request.preserveMetadata, paid);
  try {
    const accepted = acceptOptions(route.options, request.options ?? {}, paid, (key) => refuseOption(route, key));
    // The request overrides the preset, which overrides the defaults.
    const values = { ...withDefaults(route.options, {}), ...preset.params, ...accepted.options, ...accepted.secrets };
    const fault = route.check?.(values);
    if (fault) throw invalidOption(fault);
    const asked = Object.keys({ ...preset.params, ...accepted.options, ...accepted.secrets });
    const plan = withOptions(choosePlan(available, route, asked), { ...values, preset: preset.id });
    requireInstalledValues(available, route.options, values);
    const needs = needsOf(available, plan, route.source);
    return { source: route.source, route, preset, plan, family: route.family, needs, ...accepted };
  } catch (error) {
    throw inField(fields.optionPrefix, error);
  }
}
