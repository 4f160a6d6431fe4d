import { ConvertdError } from "../core/errors";
import type { IdempotencyRecord } from "../core/records";
import { DAY_MS } from "../core/units";
import type { Caller, Context } from "./context";

/** Also thrown by a creation that finds, as it commits, that a request with the same key got there first. */
export function conflict(): ConvertdError {
  const message = "This Idempotency-Key was used for a different request. Use a new key for each request.";
  return new ConvertdError("idempotency_conflict", message);
}

/**
 * Makes the idempotency record of a reply, to be stored in the same commit as what the request creates.
 * It returns undefined if the request has no Idempotency-Key.
 */
export type RecordOfReply<Reply> = (reply: Reply) => IdempotencyRecord | undefined;

function sortKeys(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

const UNDER_WAY = new WeakMap<Context["store"], Map<string, Promise<unknown>>>();

/** A repeat that ran beside the first request would reserve an upload of its own, which nobody could finalize. */
async function inTurn<Result>(store: Context["store"], name: string, work: () => Promise<Result>): Promise<Result> {
  const lastOf = UNDER_WAY.get(store) ?? new Map<string, Promise<unknown>>();
  const turn = (lastOf.get(name) ?? Promise.resolve()).then(work, work);
  UNDER_WAY.set(store, lastOf.set(name, turn));
  try {
    return await turn;
  } finally {
    if (lastOf.get(name) === turn) lastOf.delete(name);
  }
}

/** Creates once for each key, and gives every repeat the first reply. A refusal is not remembered. */
export async function once<Reply>(
  { store, vault }: Context,
  caller: Caller,
  { key, request }: { key: string | null; request: unknown },
  create: (recordOfReply: RecordOfReply<Reply>) => Promise<Reply>,
): Promise<Reply> {
  if (key === null) return create(() => undefined);
  if (!/^[ -~]{1,255}$/.test(key))
    throw new ConvertdError("invalid_request", "Idempotency-Key must be 1 to 255 ASCII characters.");
  const accountId = caller.account.id;
  const fingerprint = vault.fingerprint(JSON.stringify(request, sortKeys));
  const recordOfReply = (reply: Reply): IdempotencyRecord => ({
    accountId,
    name: key,
    fingerprint,
    reply: JSON.stringify(reply),
    expiresAt: Date.now() + DAY_MS,
  });

  const record = await inTurn(
    store,
    `${accountId} ${key}`,
    async (): Promise<IdempotencyRecord> =>
      (await store.idempotency.get(accountId, key)) ??
      (await create(recordOfReply).then(
        (reply) => store.idempotency.keep(recordOfReply(reply)),
        async (error) => (await store.idempotency.get(accountId, key)) ?? Promise.reject<IdempotencyRecord>(error),
      )),
  );
  if (record.fingerprint !== fingerprint) throw conflict();
  return JSON.parse(record.reply);
}
