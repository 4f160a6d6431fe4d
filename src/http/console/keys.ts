import { Type } from "@sinclair/typebox";
import { ConvertdError } from "../../core/errors";
import { type ApiKey, SCOPES } from "../../core/records";
import { createKey, revokeKey } from "../../service/keys";
import { instant, instantOrNull } from "../api/views";
import { type Endpoint, endpoint } from "../endpoint";

const Scopes = Type.Array(
  Type.Union(
    SCOPES.map((scope) => Type.Literal(scope)),
    { expected: `one of ${SCOPES.join(", ")}` },
  ),
  { expected: "a list of scopes" },
);

function keyView({ id, prefix, scopes, createdAt, lastUsedAt, revokedAt }: ApiKey): Record<string, unknown> {
  return {
    id,
    prefix,
    scopes,
    created_at: instant(createdAt),
    last_used_at: instantOrNull(lastUsedAt),
    revoked_at: instantOrNull(revokedAt),
  };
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
    summary: "Mint a key, which is shown this once",
    body: Type.Object({ scopes: Type.Optional(Scopes) }),
    status: 201,
    errors: ["tier_required"],
    async handle({ context, caller, body }) {
      // The rates are the operator's to raise, so only the scopes are taken from the request.
      const { key, secret } = await createKey({ ...context, actor: caller.account.name }, caller.account, {
        scopes: body.scopes,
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
