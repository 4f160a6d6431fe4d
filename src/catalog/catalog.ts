import { ConvertdError } from "../core/errors";
import { FAMILIES, type Family } from "../core/families";
import { quoted } from "../core/spelling";
import { FORMAT_IDS, FORMATS, type FormatId, formatOfMime } from "./formats";
import { type AcceptedOptions, acceptOptions, resolveOptions } from "./options";
import type { Preset, Route } from "./route";
import { ROUTES } from "./routes";

export type ConversionRequest = {
  sourceMime: string;
  target: string;
  /** Default: the route's first. */
  preset?: string;
  options?: Record<string, unknown>;
  preserveMetadata?: boolean;
};

export type AcceptedRequest = AcceptedOptions & { source: FormatId; route: Route; preset: Preset };

/** The routes as this installation can run them. */
export type Catalog = {
  /** Each source with the routes on offer, leaving out those whose engine is missing. */
  offered(paid: boolean): { source: FormatId; routes: Route[] }[];
  /** Throws the error that the API answers with, or returns what to run. */
  accept(request: ConversionRequest, paid: boolean): AcceptedRequest;
};

export function createCatalog(installedEngines: Iterable<string>, served: readonly Family[] = FAMILIES): Catalog {
  const installed = new Set(installedEngines);
  const missingFor = (route: Route): string[] => [
    ...new Set(route.needs.filter((engine) => !installed.has(engine.id)).map((engine) => engine.package)),
  ];
  const routesFrom = (source: FormatId, paid: boolean): Route[] =>
    ROUTES.filter((route) => route.sources.includes(source) && (paid || route.freeAllowed)).filter(
      (route) => served.includes(route.family) && missingFor(route).length === 0,
    );

  function findRoute({ sourceMime, target }: ConversionRequest, paid: boolean): { source: FormatId; route: Route } {
    const refuse = (message: string): ConvertdError =>
      new ConvertdError("unsupported_target", message, { field: "target_format" });
    const source = formatOfMime(sourceMime);
    const route = source && ROUTES.find((route) => route.target === target && route.sources.includes(source));
    if (!source || !route) {
      const targets = source ? routesFrom(source, paid).map((route) => route.target) : [];
      if (targets.length === 0) throw refuse(`Files of type ${sourceMime} cannot be converted.`);
      throw refuse(`${sourceMime} cannot be converted to ${quoted(target)}. Its targets are ${targets.join(", ")}.`);
    }
    if (!served.includes(route.family)) throw refuse(`No worker of this cluster converts the ${route.family} family.`);
    const missing = missingFor(route);
    if (missing.length > 0) {
      throw refuse(`Converting ${source} to ${target} needs the server to install: ${missing.join(", ")}.`);
    }
    if (!paid && !route.freeAllowed) {
      throw new ConvertdError("tier_required", `${target} needs the Pro or Max tier.`, { field: "target_format" });
    }
    return { source, route };
  }

  return {
    offered: (paid) =>
      FORMAT_IDS.map((source) => ({ source, routes: routesFrom(source, paid) })).filter(
        ({ routes }) => routes.length > 0,
      ),

    accept(request, paid) {
      const { source, route } = findRoute(request, paid);
      const presetId = request.preset ?? route.presets[0].id;
      const preset = route.presets.find(({ id }) => id === presetId);
      if (!preset) {
        const valid = route.presets.map(({ id }) => id).join(", ");
        const message = `${FORMATS[source].mime} to ${route.target} has no preset ${quoted(presetId)}. Its presets are ${valid}.`;
        throw new ConvertdError("unknown_preset", message, { field: "preset.id" });
      }
      if (request.preserveMetadata && !paid) {
        const field = "preserve_metadata";
        throw new ConvertdError("tier_required", `${field} needs the Pro or Max tier.`, { field });
      }
      const accepted = acceptOptions(route, request.options ?? {}, paid);
      resolveOptions(route, preset, { ...accepted.options, ...accepted.secrets });
      return { source, route, preset, ...accepted };
    },
  };
}
