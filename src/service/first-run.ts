import { createAccount } from "./accounts";
import type { AdminContext } from "./context";
import { createKey } from "./keys";

const DONE = "first_run_done";

/** Creates the account `admin` and a key with no rate limits. It counts as done only once the key is delivered. */
export async function firstRun(context: AdminContext, deliver: (secret: string) => void): Promise<void> {
  const { store } = context;
  if (await store.settings.get(DONE)) return;
  const admin = (await store.accounts.named("admin")) ?? (await createAccount(context, "admin", "max"));
  const { secret } = await createKey(context, admin, { requestsPerMinute: 0, conversionsPerMinute: 0 });
  deliver(secret);
  await store.settings.set(DONE, "true");
}
