import type { Account } from "../core/records";
import { createAccount } from "./accounts";
import type { AdminContext } from "./context";
import { createKey } from "./keys";

const DONE = "first_run_done";

type Deliver = (secret: string, admin: Account) => Promise<void>;

async function createAdminOnce(context: AdminContext, deliver: Deliver): Promise<void> {
  const { store } = context;
  if (await store.settings.get(DONE)) return;
  const admin = (await store.accounts.named("admin")) ?? (await createAccount(context, "admin", "max", true));
  const { secret } = await createKey(context, admin, { requestsPerMinute: 0, conversionsPerMinute: 0 });
  await deliver(secret, admin);
  await store.settings.set(DONE, "true");
}

/** Creates the account `admin` and a key with no rate limits. It counts as done only once the key is delivered. */
export function firstRun(context: AdminContext, deliver: Deliver): Promise<void> {
  const work = (): Promise<void> => createAdminOnce(context, deliver);
  // The nodes of a new cluster may start together.
  return context.store.exclusively?.("first run", work) ?? work();
}
