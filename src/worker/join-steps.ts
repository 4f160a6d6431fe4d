import type { Catalog } from "../catalog/catalog";
import { FORMATS } from "../catalog/formats";
import type { Plan, Stage } from "../catalog/plan";
import { ConvertdError } from "../core/errors";
import type { Step } from "../core/records";

// Steps that only edit a PDF run together, so that a chain of them reads and writes the file once.

/** The one stage that a step has for a PDF, if that stage can share a pass. */
function editOf(catalog: Catalog, step: Step): Stage | undefined {
  try {
    const [only, ...others] = catalog.plan(step, FORMATS.pdf.mime);
    return only?.operation.sharesPass && others.length === 0 ? only : undefined;
  } catch (error) {
    // A step that cannot take a PDF fails in its own turn, and so under its own name.
    if (error instanceof ConvertdError) return undefined;
    throw error;
  }
}

/** The stages of as many of the following steps as can join the pass that ends each of these plans. */
export function stagesToJoin(catalog: Catalog, plans: readonly Plan[], following: readonly Step[]): Stage[] {
  if (!plans.every((plan) => plan.at(-1)?.operation.sharesPass)) return [];
  const joined: Stage[] = [];
  for (const step of following) {
    const edit = editOf(catalog, step);
    if (!edit) break;
    joined.push(edit);
  }
  return joined;
}

export function withJoined(plan: Plan, joined: readonly Stage[]): Plan {
  const last = plan.at(-1);
  return last && joined.length > 0 ? plan.with(-1, { ...last, joined }) : plan;
}
