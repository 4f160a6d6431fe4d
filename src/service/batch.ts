import { ROUTES } from "../catalog/routes";
import type { BatchEntry, BatchItem, ItemSettings } from "../core/batch";
import { ConvertdError } from "../core/errors";
import type { StoredFile } from "../core/records";
import { MB } from "../core/units";
import { queueWaiting } from "./batch-orders";
import { keptSecrets, sealSecrets } from "./batch-secrets";
import type { Caller, Context } from "./context";
import { deleteFile, isLive } from "./files";

const MAX_ITEMS = 5000;
/** The whole batch is read into memory whenever its page loads. */
const MAX_SETTINGS_MB = 8;

/** What the page says about one item. Sending it again changes nothing more. */
export type ItemChange = {
  id: string;
  round: number;
  settings: ItemSettings;
  /** Every password that the item is to have. Null stands for the one that it has, and "" for one still to be typed. */
  secrets: Record<string, string | null>;
  order: boolean;
};

/** Leaves out what can be neither converted nor downloaded any more. */
export async function ownBatch({ store }: Context, { account }: Caller, ids?: string[]): Promise<BatchEntry[]> {
  return (await store.batches.list(account.id, ids)).filter(({ item, file, conversion }) => {
    if (item.stage !== "queued") return isLive(file);
    const output = conversion?.outputs[0]?.file;
    return conversion?.job.status === "completed" ? output && isLive(output) : conversion;
  });
}

/** An upload that is sent again after a lost reply keeps the first copy. */
export async function addToBatch(context: Context, caller: Caller, id: string, file: StoredFile): Promise<void> {
  const unset = { settings: null, secrets: null, secretKeys: [], fault: null, runAt: null, jobId: null };
  const item: BatchItem = { accountId: caller.account.id, id, fileId: file.id, stage: "draft", round: 0, ...unset };
  const outcome = await context.store.batches.add(item, MAX_ITEMS);
  if (outcome !== "added") await deleteFile(context, caller, file.id);
  if (outcome !== "full") return;
  throw new ConvertdError("invalid_request", `The page holds up to ${MAX_ITEMS} files. Clear the results first.`);
}

/** The options are stored in clear, so a password must not get in among them. */
function refuseSecretOptions(changes: ItemChange[]): void {
  const keys = new Set(changes.flatMap(({ settings }) => Object.keys(settings.options)));
  for (const route of ROUTES) {
    const secret = route.options.find(({ key, secret }) => secret && keys.has(key));
    if (secret) throw new ConvertdError("invalid_request", `${secret.key} belongs in secrets, not in options.`);
  }
}

async function requireRoom({ store }: Context, { account }: Caller, changes: ItemChange[]): Promise<void> {
  const ids = changes.map(({ id }) => id);
  const length = (await store.batches.lengthBeside(account.id, ids)) + JSON.stringify(changes).length;
  if (length <= MAX_SETTINGS_MB * MB) return;
  const message = `The settings of the page's files may take up to ${MAX_SETTINGS_MB} MB. Clear some files first.`;
  throw new ConvertdError("invalid_request", message);
}

function withChange(context: Context, item: BatchItem, change: ItemChange | undefined, now: number): BatchItem {
  // Anything else is a repeat, or comes from a tab that is behind.
  const applies = change && (change.round > item.round || (change.round === item.round && item.stage === "draft"));
  if (!applies) return item;
  const kept = keptSecrets(context, item);
  const secrets = Object.entries(change.secrets).map(([key, value]) => [key, (value ?? kept[key]) || undefined]);
  return {
    ...item,
    stage: change.order ? "waiting" : "draft",
    round: change.round,
    settings: change.settings,
    secrets: sealSecrets(context, item, Object.fromEntries(secrets)),
    secretKeys: Object.keys(change.secrets),
    fault: null,
    runAt: change.order ? now : null,
  };
}

/** Saves the settings, and queues what is ordered as far as the limits allow. */
export async function changeBatch(context: Context, caller: Caller, changes: ItemChange[]): Promise<void> {
  if (changes.length === 0) return;
  refuseSecretOptions(changes);
  await requireRoom(context, caller, changes);
  const byId = new Map(changes.map((change) => [change.id, change]));
  const now = Date.now();
  const apply = (item: BatchItem): BatchItem => withChange(context, item, byId.get(item.id), now);
  await context.store.batches.change(caller.account.id, [...byId.keys()], apply, now);
  const ordered = changes.filter(({ order }) => order).map(({ id }) => id);
  if (ordered.length > 0) await queueWaiting(context, caller, ordered);
}

/** An upload that was ever converted stays, because the history refers to it. */
export async function removeFromBatch(context: Context, caller: Caller, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  for (const { fileId, jobId } of await context.store.batches.remove(caller.account.id, ids)) {
    // An upload that cannot be deleted now expires by itself.
    if (jobId === null) await deleteFile(context, caller, fileId).catch(() => undefined);
  }
}
