import { ApiError, api } from "../api";
import { messageOf } from "../files/wording";
import { givenValues } from "../options";
import { settingsOf, targetsOf, withTarget } from "./choices";
import { lockProblem } from "./locks";
import type { Conversion, Matrix, Settings } from "./records";
import { sync } from "./sync";
import { drop, type Item, update, type Workspace } from "./workspace";

/** Long enough that typing a word takes one request. */
const SAVE_AFTER_MS = 400;

let saveTimer: ReturnType<typeof setTimeout> | undefined;

type Edit = Partial<Pick<Item, "stage" | "secrets">> & { settings: Settings };

/** Changes an item in a way that the server must hear of. */
export function edit(workspace: Workspace, item: Item, changes: Edit): void {
  update(workspace, [item], { ...changes, fault: undefined, wasLockedOut: false, edits: item.edits + 1 });
  clearTimeout(saveTimer);
  saveTimer = setTimeout(() => sync(workspace), changes.stage ? 0 : SAVE_AFTER_MS);
}

/** An empty value removes the password. */
export function secretsWith({ secrets }: Item, key: string, value: string): Item["secrets"] {
  const { [key]: _, ...others } = secrets;
  return value === "" ? others : { ...others, [key]: value };
}

export function chooseTarget(workspace: Workspace, item: Item, target: string, matrix: Matrix): void {
  edit(workspace, item, { settings: withTarget(settingsOf(item, matrix), target, targetsOf(item, matrix)) });
}

/** A password that opens a file is that file's own, so it is only lent to those that have none. */
export function applyToAll(workspace: Workspace, model: Item, others: Item[], matrix: Matrix): void {
  const { input_password: lent, ...forResult } = model.secrets;
  // One that this tab never saw cannot be copied. The others ask for it, and do not go on with an old one or none.
  const shared = Object.fromEntries(Object.entries(forResult).map(([key, value]) => [key, value ?? ""]));
  for (const item of others) {
    const own = item.secrets.input_password;
    const inputPassword = own !== undefined ? { input_password: own } : lent && { input_password: lent };
    edit(workspace, item, { settings: settingsOf(model, matrix), secrets: { ...shared, ...inputPassword } });
  }
}

/**
 * Leaves out the options that were typed for another target. A password is never left out: if the target takes none,
 * the server refuses the order. A file that is still uploading is converted once it has arrived.
 */
export function order(workspace: Workspace, items: Item[], matrix: Matrix): void {
  for (const item of items) {
    if (lockProblem(item)) {
      update(workspace, [item], { wasLockedOut: true });
      continue;
    }
    const settings = settingsOf(item, matrix);
    const declared = targetsOf(item, matrix)[settings.target]?.options ?? [];
    const given = Object.entries(givenValues(settings.options));
    const options = Object.fromEntries(given.filter(([key]) => declared.some((option) => option.key === key)));
    item.showsOptions = false;
    edit(workspace, item, { stage: "ordered", settings: { ...settings, options } });
  }
}

/** Puts an item back under its form, filled in as it was. */
export function reopen(workspace: Workspace, item: Item): void {
  if (!item.settings) return;
  Object.assign(item, { round: item.round + 1, conversion: undefined });
  if (item.upload === "done") item.problem = undefined;
  edit(workspace, item, { stage: "draft", settings: item.settings });
}

/** Converts a locked file again, with its password. */
export function unlock(workspace: Workspace, item: Item, password: string): void {
  if (!item.settings) return;
  reopen(workspace, item);
  const secrets = secretsWith(item, "input_password", password);
  edit(workspace, item, { stage: "ordered", settings: item.settings, secrets });
}

export async function cancel(workspace: Workspace, item: Item): Promise<void> {
  if (!item.conversion) return reopen(workspace, item);
  try {
    const conversion = await api<Conversion>("POST", `conversions/${item.conversion.id}/cancel`);
    update(workspace, [item], { conversion, problem: undefined });
  } catch (error) {
    const endedFirst = error instanceof ApiError && error.code === "wrong_state";
    if (!endedFirst) update(workspace, [item], { problem: `Not cancelled: ${messageOf(error)}` });
  }
}

/** The server is told even of an upload that seemed to fail, since only its reply may have been lost. */
export function remove(workspace: Workspace, items: Item[]): void {
  workspace.removed.push(...items.filter(({ upload }) => upload !== "refused").map(({ id }) => id));
  drop(workspace, items);
  void sync(workspace);
}
