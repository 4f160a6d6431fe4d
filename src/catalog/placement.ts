import { ConvertdError } from "../core/errors";
import type { Family } from "../core/families";
import { type Availability, pooled } from "./availability";

// A job runs on one worker from start to end, so a request is accepted only if one worker has all that it needs.

/** A single machine is one live worker. The jobs of a worker that has just `gone` are accepted, and wait for it. */
export type Workforce = { live: readonly Availability[]; gone: readonly Availability[] };

type Placement = { family: Family; needs: readonly string[] };

function suits({ served, installed }: Availability, { family, needs }: Placement): boolean {
  return served.includes(family) && needs.every((id) => installed.has(id));
}

/** The first result that `tries` gives. If all are refused, the refusal is that of the one at `blamed`. */
function firstAccepted<Accepted>(tries: (() => Accepted)[], blamed: number): Accepted {
  const refusals: ConvertdError[] = [];
  for (const attempt of tries) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof ConvertdError)) throw error;
      refusals.push(error);
    }
  }
  throw refusals.at(blamed);
}

function acceptAmong<Accepted extends Placement>(
  workers: readonly Availability[],
  accept: (available: Availability) => Accepted,
): Accepted {
  // All the engines together give the best plan, and the refusal for what no worker could do.
  const best = accept(pooled(workers));
  if (workers.some((worker) => suits(worker, best))) return best;
  const serves = (worker: Availability): number => Number(worker.served.includes(best.family));
  const likeliestFirst = workers.toSorted((a, b) => serves(b) - serves(a) || b.installed.size - a.installed.size);
  return firstAccepted(
    likeliestFirst.map((worker) => () => accept(worker)),
    0,
  );
}

/** Accepts a request for some one worker, and for a live one if it can. */
export function acceptForSomeWorker<Accepted extends Placement>(
  { live, gone }: Workforce,
  accept: (available: Availability) => Accepted,
): Accepted {
  const groups = gone.length > 0 ? [live, [...live, ...gone]] : [live];
  return firstAccepted(
    groups.map((workers) => () => acceptAmong(workers, accept)),
    -1,
  );
}
