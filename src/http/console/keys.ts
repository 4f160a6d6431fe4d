import { Type } from "@sinclair/typebox";
import { ConvertdError } from "../../core/errors";
import { type ApiKey, SCOPES } from "../../core/records";
import type { Caller, Context } from "../../service/context";
import { createKey, requireApiAccess, revokeKey } from "../../service/keys";
import { instant, instantOrNull } from "../api/views";
import { type Endpoint, endpoint } from "../endpoint";

const MAX_KEYS = 20;
const NEW_KEYS_PER_MINUTE = 10;

const Scopes = Type.Array(
  Type.Union(
    SCOPES.map((scope) => Type.Literal(scope)),
    { expected: `one of ${SCOPES.join(", ")}` },
  ),
  { expected: "a list of scopes" },
);

export function keyView({
  id,
  prefix,
  label,
  scopes,
  createdAt,
  lastUsedAt,
  revokedAt,
}: ApiKey): Record<string, unknown> {
  return {
    id,
    prefix,
    label,
    scopes,
    created_at: instant(createdAt),
    last_used_at: instantOrNull(lastUsedAt),
    revoked_at: instantOrNull(revokedAt),
  };
}

/** Every key has rate limits of its own, so an account with unlimited keys would have no rate limit. */
async function requireRoomForKey({ store }: Context, { account }: Caller): Promise<void> {
  const live = (await store.keys.list(account.id)).filter(({ key }) => key.revokedAt === null);
  if (live.length >= MAX_KEYS) {
    throw new ConvertdError("wrong_state", `You have ${live.length} keys already. Revoke one, or ask the operator.`);
  }
  const rate = { bucketId: `keys ${account.id}`, perMinute: NEW_KEYS_PER_MINUTE };
  const retryAfterSeconds = await store.requestRates.take(rate, 1, Date.now());
  if (retryAfterSeconds === 0) return;
  const message = `You can create ${NEW_KEYS_PER_MINUTE} keys a minute. Try again in ${retryAfterSeconds} s. The operator can make more with "convertd key create".`;
  throw new ConvertdError("rate_limited", message, { retryAfterSeconds, limit: NEW_KEYS_PER_MINUTE });
}

export const KEYS: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/me/api-keys",
    operation: "listKeys",
    summary: "The account's keys, newest first",
    status: 200,
    errors: [],
    handle: async ({ context, caller }) => ({
      items: (await context.store.keys.list(caller.account.id)).map(({ key }) => keyView(key)).reverse(),
    }),
  }),

  endpoint({
    method: "POST",
    path: "/me/api-keys",
    operation: "createKey",
    summary: "Create a key, which is shown this once",
    body: Type.Object({ scopes: Type.Optional(Scopes), label: Type.Optional(Type.String({ expected: "text" })) }),
    status: 201,
    errors: ["tier_required", "wrong_state"],
    async handle({ context, caller, body }) {
      requireApiAccess(context, caller.account);
      await requireRoomForKey(context, caller);
      // The rates are the operator's to raise, so only the scopes and the label are taken from the request.
      const { key, secret } = await createKey({ ...context, actor: caller.account.name }, caller.account, {
        scopes: body.scopes,
        label: body.label,
      });
      return { ...keyView(key), key: secret };
    },
  }),

  endpoint({
    method: "DELETE",
    path: "/me/api-keys/:id",
    operation: "revokeKey",
    summary: "Revoke a key",
    status: 204,
    errors: ["not_found"],
    async handle({ context, caller, id }) {
      const found = (await context.store.keys.list(caller.account.id)).find(({ key }) => key.id === id);
      if (!found) throw new ConvertdError("not_found", "There is no such key.");
      await revokeKey({ ...context, actor: caller.account.name }, found);
      return new Response(null, { status: 204 });
    },
  }),
];
