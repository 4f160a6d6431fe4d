import { and, desc, gt, inArray, lt, type SQL } from "drizzle-orm";
import type { Db } from "../database";
import { nextTurn, type Search } from "../paging";
import { fixedLimit, inBatches } from "../queries";
import { membersAt } from "./groups";
import { idsAt, type Match, newestWithTerms } from "./parts";
import { namesOf, type Owner, ownedBy } from "./records";
import { isUngrouped } from "./segments";
import { foldName, type Properties, propertyTerms, soughtTerms, type Term } from "./terms";

// Every record is either in its account's backlog or in one of its segments. The candidates for a search are all of the
// backlog and what the segments have under the search's terms. Each is then checked against its names as they are stored.

type Slice = { before: string; count: number };

async function newestInBacklog(db: Db, owner: Owner, { before, count }: Slice): Promise<string[]> {
  const { searchBacklog } = db.tables;
  const rows = await db
    .select({ id: searchBacklog.id })
    .from(searchBacklog)
    .where(and(ownedBy(searchBacklog, owner), lt(searchBacklog.id, before)))
    .orderBy(desc(searchBacklog.id))
    .limit(fixedLimit(count));
  return rows.map(({ id }) => id);
}

async function allExist(db: Db, segmentIds: string[]): Promise<boolean> {
  const { searchSegments } = db.tables;
  for (const batch of inBatches(segmentIds)) {
    const rows = await db
      .select({ id: searchSegments.id })
      .from(searchSegments)
      .where(inArray(searchSegments.id, batch));
    if (rows.length < batch.length) return false;
  }
  return true;
}

async function candidatesWith(db: Db, owner: Owner, terms: Term[], slice: Slice): Promise<string[]> {
  const { searchSegments } = db.tables;
  const { before, count } = slice;
  // The backlog is read first, so a record that moves to a segment meanwhile is seen twice and not missed.
  let found = await newestInBacklog(db, owner, slice);
  const consulted = new Set<string>();

  // Segments overlap where a job ended late, so a full slice is final only once the next segment is older than all of it.
  const lastOfSlice = (): string => found[count - 1] ?? "";

  async function consult({ id, isGroup, places }: Match): Promise<void> {
    consulted.add(id);
    if (isGroup) return consultEach(inArray(searchSegments.id, await membersAt(db, id, places)));
    const ids = await idsAt(db, id, places, before, count);
    found = [...new Set([...found, ...ids])].sort().reverse().slice(0, count);
  }

  async function consultEach(among: SQL | undefined): Promise<void> {
    for (let size = 2; ; size *= 16) {
      const mayMatch = and(among, lt(searchSegments.oldestId, before), gt(searchSegments.newestId, lastOfSlice()));
      const matches = await newestWithTerms(db, mayMatch, terms, size);
      for (const match of matches) {
        if (match.places !== 0n && match.newestId > lastOfSlice() && !consulted.has(match.id)) await consult(match);
      }
      if (matches.length < size || (matches.at(-1)?.newestId ?? "") <= lastOfSlice()) return;
      await nextTurn();
    }
  }

  await consultEach(isUngrouped(db, owner));
  // A segment or group that the sweep has replaced meanwhile gave too little.
  return (await allExist(db, [...consulted])) ? found : candidatesWith(db, owner, terms, slice);
}

/** Searches for records with this text in a name. Spaces around it are ignored, and without text it gives undefined. */
export function searchByName(
  db: Db,
  owner: Owner,
  name: string | undefined,
  properties: Properties,
): Pick<Search, "candidates" | "narrow"> | undefined {
  const text = foldName(name?.trim() ?? "");
  if (text === "") return undefined;
  const terms = [...soughtTerms(text), ...propertyTerms(properties)];
  return {
    candidates: (before, count) => candidatesWith(db, owner, terms, { before, count }),
    async narrow(ids) {
      if (ids.length === 0) return ids;
      const names = await namesOf(db, owner.list, ids);
      const named = new Set(names.filter((each) => foldName(each.name).includes(text)).map(({ id }) => id));
      return ids.filter((id) => named.has(id));
    },
  };
}
