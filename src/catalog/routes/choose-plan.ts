import { ConvertdError } from "../../core/errors";
import { type Availability, missingPackages } from "../availability";
import { INPUT_PASSWORD } from "../options/passwords";
import type { Plan } from "../plan";
import type { Route } from "./route";

export function plansOf({ plan, fallback }: Route): Plan[] {
  return fallback ? [plan, fallback] : [plan];
}

/** The password of an input travels with the file, so no operation declares it. */
function reads(plan: Plan, key: string): boolean {
  if (key === INPUT_PASSWORD.key) return true;
  return plan.some(
    ({ operation, onlyWith = {} }) => key in onlyWith || operation.options.some((spec) => spec.key === key),
  );
}

/** A stage that runs only on request needs its engine only then. */
function packagesToInstall(available: Availability, route: Route, plan: Plan, keys: readonly string[] = []): string[] {
  const running = plan.filter(({ onlyWith = {} }) =>
    Object.entries(onlyWith).every(([key, value]) => value === false || keys.includes(key)),
  );
  return missingPackages(available, running, route.source);
}

/** The better of a route's plans whose engines are installed, if any is. */
export function installedPlan(available: Availability, route: Route): Plan | undefined {
  return plansOf(route).find((plan) => packagesToInstall(available, route, plan).length === 0);
}

/**
 * The better of a route's plans that is installed and honours every one of `keys`, the options that were asked for.
 * No option is ever dropped to make a plan fit. An error's field is the bare key.
 */
export function choosePlan(available: Availability, route: Route, keys: readonly string[]): Plan {
  const fitting = plansOf(route).filter((plan) => keys.every((key) => reads(plan, key)));
  const chosen = fitting.find((plan) => packagesToInstall(available, route, plan, keys).length === 0);
  if (chosen) return chosen;

  const usable = installedPlan(available, route) ?? route.plan;
  const lacksEngine = (asked: string): boolean => packagesToInstall(available, route, usable, [asked]).length > 0;
  const key = keys.find((asked) => !reads(usable, asked)) ?? keys.find(lacksEngine) ?? "";
  const [wanted] = fitting;
  if (wanted) {
    const packages = packagesToInstall(available, route, wanted, keys).join(", ");
    throw new ConvertdError("not_applicable", `${key} needs the server to install: ${packages}.`, { field: key });
  }
  const rivals = keys.filter((asked) => !plansOf(route).some((plan) => reads(plan, asked) && reads(plan, key)));
  throw new ConvertdError("not_applicable", `${key} cannot be combined with ${rivals.join(", ")}.`, { field: key });
}
