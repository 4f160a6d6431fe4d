import { expect } from "bun:test";
import { join } from "node:path";
import { apiClient, ok } from "../support/client";
import { tool } from "../support/tools";

// The folder schema-3 holds what the release with that schema wrote: a backup of one machine, and a pg_dump of a
// cluster. Beside each is a JSON file of what that release answered. Never make them again: add a folder for a later
// schema.

export function releasedPath(name) {
  return join(import.meta.dir, "schema-3", name);
}

/** Keeps the sweep from dropping the fixtures' records for their age. */
export const KEEP_RECORDS = { CONVERTD_LIMITS_RECORD_DAYS: "36500" };

/** Checks that what had ended reads as it did, and that what was queued runs as it was asked. Returns the client. */
export async function expectUpgraded(service, known) {
  const user = apiClient(service.url, known.key);
  for (const before of known.ended) expect(await user.status(before.id)).toMatchObject(before);

  const { key, request, reply } = known.idempotent;
  expect(ok(await user.post("/v2/conversions", request, { "idempotency-key": key }), 202)).toEqual(reply);
  const picture = await user.save(await user.ended(reply.id));
  expect(tool("ffprobe", "-v", "error", "-show_entries", "stream=width", "-of", "csv=p=0", picture)).toBe("12");

  // This one opens its input with a password that the release sealed.
  expect(tool("bsdtar", "-tf", await user.save(await user.ended(known.locked)))).toContain("run.sh");

  const { items } = ok(await user.get(`/v2/bulks/${known.bulk}`));
  expect(items.map((item) => item.target_format)).toEqual(["jpg", "webp"]);
  for (const { id } of items) await user.save(await user.ended(id));

  const tars = ok(await user.get("/v2/conversions?target_format=tar&name=locked")).items;
  expect(tars.map((item) => item.status)).toEqual(["completed", "failed"]);
  return user;
}
