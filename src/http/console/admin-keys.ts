import { Type } from "@sinclair/typebox";
import { ConvertdError } from "../../core/errors";
import type { KeyWithAccount } from "../../core/store";
import { labelKey, PREFIX_LENGTH, revokeKey } from "../../service/keys";
import { type Call, type Endpoint, endpoint } from "../endpoint";
import { asActor } from "./admin-accounts";
import { keyView } from "./keys";

const PREFIX = new RegExp(`^\\w{${PREFIX_LENGTH}}$`);

async function keyInPath({ context, id }: Call): Promise<KeyWithAccount> {
  const found = PREFIX.test(id) && (await context.store.keys.withPrefix(id));
  if (!found) throw new ConvertdError("not_found", "No key has this prefix.");
  return found;
}

export const ADMIN_KEYS: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/keys",
    operation: "listAllKeys",
    summary: "Every account's keys, newest first",
    status: 200,
    errors: [],
    async handle({ context: { store, policy } }) {
      const items = (await store.keys.list()).reverse().map(({ key, account }) => ({
        ...keyView(key),
        account: account.name,
        account_disabled: account.disabled,
        api_access: policy.tiers[account.tier].api_access,
      }));
      return { items };
    },
  }),

  endpoint({
    method: "POST",
    path: "/keys/:id",
    operation: "labelAnyKey",
    summary: "Change the label of the key with this prefix",
    body: Type.Object({ label: Type.String({ expected: "text" }) }),
    status: 204,
    errors: ["not_found"],
    async handle(call) {
      await labelKey(asActor(call), await keyInPath(call), call.body.label);
      return new Response(null, { status: 204 });
    },
  }),

  endpoint({
    method: "DELETE",
    path: "/keys/:id",
    operation: "revokeAnyKey",
    summary: "Revoke the key with this prefix",
    status: 204,
    errors: ["not_found"],
    async handle(call) {
      await revokeKey(asActor(call), await keyInPath(call));
      return new Response(null, { status: 204 });
    },
  }),
];
