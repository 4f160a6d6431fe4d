import { shownAddress } from "./page-origin";

/** What became of the files that a page asked for. */
export type Resources = {
  /** The status of each address that was answered. */
  statuses: ReadonlyMap<string, number>;
  /** The names of those that nothing answered for. */
  unanswered: ReadonlySet<string>;
  noteAnswer(url: string, status: number): void;
  /** `status` is that of an answer which the page does not get, or cannot use. */
  leaveOut(url: string, status?: number): void;
  hasServed(url: string): boolean;
  /** Empty if nothing was left out. */
  describeLeftOut(): string;
};

const MOST_NAMED = 5;
const LONGEST_NAME = 100;

export const shortName = (url: string): string => shownAddress(url).slice(0, LONGEST_NAME);

/** The first few, and how many more there are. */
export function listed(names: Iterable<string>): string {
  const all = [...names].sort();
  const more = all.length > MOST_NAMED ? ` and ${all.length - MOST_NAMED} more` : "";
  return all.slice(0, MOST_NAMED).join(", ") + more;
}

export function createResources(): Resources {
  const statuses = new Map<string, number>();
  const unanswered = new Set<string>();
  const leftOut = new Set<string>();
  return {
    statuses,
    unanswered,
    noteAnswer: (url, status) => void statuses.set(url, status),
    hasServed: (url) => statuses.get(url) === 200,

    leaveOut(url, status) {
      leftOut.add(shortName(url));
      if (status === undefined) unanswered.add(shortName(url));
      else statuses.set(url, status);
    },

    describeLeftOut() {
      if (leftOut.size === 0) return "";
      return `Linked files that are not among the job's assets and were not fetched are left out: ${listed(leftOut)}.`;
    },
  };
}
