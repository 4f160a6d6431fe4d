import { FORMATS, formatOfMime } from "../../src/catalog/formats";
import { ApiError, api, send } from "../api";
import { type Facts, type FileRecord, isLocked } from "../files/records";
import { failureOf } from "../files/wording";
import { type Item, update, type Workspace } from "./workspace";

// A conversion that fails still counts against the daily limit. So locks and passwords are looked into beforehand.
// What cannot be found out here is left to the conversion, whose row then asks for the password.

const ARCHIVES = ["zip", "7z"];

function officeOf({ mime_type }: FileRecord): { container: string; lockable: boolean } | undefined {
  const format = formatOfMime(mime_type);
  const record = format && FORMATS[format];
  return record && "office" in record ? record.office : undefined;
}

const isArchive = (file: FileRecord): boolean => ARCHIVES.includes(formatOfMime(file.mime_type) ?? "");

function takesPassword(file: FileRecord): boolean {
  return file.mime_type === "application/pdf" || isArchive(file) || Boolean(officeOf(file)?.lockable);
}

/** Only the first piece is read, since a proxy may answer a Range request with the whole file. */
async function startsAsZip({ id }: FileRecord): Promise<boolean> {
  const reader = (await send("GET", `files/${id}/content`, undefined, { Range: "bytes=0-1" })).body?.getReader();
  const start = (await reader?.read())?.value;
  await reader?.cancel();
  return new TextDecoder().decode(start?.subarray(0, 2)) === "PK";
}

async function hasLock(file: FileRecord): Promise<boolean> {
  // A locked docx, xlsx or pptx is no zip. Their facts would cost as much as converting them.
  if (officeOf(file)?.container === "ooxml" && (await startsAsZip(file))) return false;
  return isLocked(await api<Facts>("GET", `files/${file.id}/facts`));
}

/** Drawing a page uses no quota, and fails on a wrong password. */
function isWrongPassword({ id }: FileRecord, password: string): Promise<boolean> {
  return api("POST", `files/${id}/pages`, { first: 1, count: 1, password }).then(
    () => false,
    (error) => error instanceof ApiError && error.code === "wrong_password",
  );
}

/** Whether an order must stay in this tab for now. Without a daily limit, trying it costs no more than asking. */
export function awaitsLockCheck(workspace: Workspace, item: Item): boolean {
  const { file, stage, locked, tried, secrets } = item;
  if (!workspace.hasDailyLimit || stage !== "ordered" || !file || !takesPassword(file)) return false;
  if (locked === undefined) return true;
  return locked && !isArchive(file) && Boolean(secrets.input_password) && secrets.input_password !== tried?.password;
}

/** Why the file is known not to open as it is. A password that only the server has is taken on trust. */
export function lockProblem({ locked, tried, secrets: { input_password: password } }: Item): string | undefined {
  if (!locked || password === null) return undefined;
  if (!password) return failureOf({ error_code: "password_required" });
  return password === tried?.password && !tried.opens ? failureOf({ error_code: "wrong_password" }) : undefined;
}

async function check({ locked, secrets }: Item, file: FileRecord): Promise<Partial<Item>> {
  if (locked === undefined) return { locked: await hasLock(file).catch(() => false) };
  const password = secrets.input_password ?? "";
  return { tried: { password, opens: !(await isWrongPassword(file, password)) } };
}

function nextToCheck(workspace: Workspace): Item | undefined {
  const isUnchecked = ({ file, stage, locked }: Item): boolean =>
    stage === "draft" && locked === undefined && file !== undefined && takesPassword(file);
  return workspace.items.find((item) => awaitsLockCheck(workspace, item)) ?? workspace.items.find(isUnchecked);
}

/** Looks at one file at a time, and calls `onOrder` after each that has been ordered. */
export async function checkLocks(workspace: Workspace, onOrder: () => void): Promise<void> {
  if (workspace.isCheckingLocks) return;
  workspace.isCheckingLocks = true;
  for (let item = nextToCheck(workspace); item?.file; item = nextToCheck(workspace)) {
    update(workspace, [item], await check(item, item.file));
    if (item.stage !== "ordered") continue;
    if (workspace.hasDailyLimit && lockProblem(item)) update(workspace, [item], { stage: "draft", wasLockedOut: true });
    onOrder();
  }
  workspace.isCheckingLocks = false;
}
