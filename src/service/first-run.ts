import { hasCode } from "../core/errors";
import type { Account } from "../core/records";
import { createAccount } from "./accounts";
import type { AdminContext } from "./context";
import { createKey } from "./keys";

const DONE = "first_run_done";

/** Creates the account `admin` and a key with no rate limits. It counts as done only once the key is delivered. */
export async function firstRun(
  context: AdminContext,
  deliver: (secret: string, admin: Account) => Promise<void>,
): Promise<void> {
  const { store } = context;
  if (await store.settings.get(DONE)) return;
  const created = (): Promise<Account | undefined> =>
    createAccount(context, "admin", "max", true).catch((error) =>
      hasCode(error, "already_exists") ? undefined : Promise.reject(error),
    );
  const admin = (await store.accounts.named("admin")) ?? (await created());
  // Another node of the cluster got there first.
  if (!admin) return;
  const { secret } = await createKey(context, admin, { requestsPerMinute: 0, conversionsPerMinute: 0 });
  await deliver(secret, admin);
  await store.settings.set(DONE, "true");
}
