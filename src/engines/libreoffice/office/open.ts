import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Task } from "../../../catalog/engine";
import { ConvertdError } from "../../../core/errors";
import type { WarmWorker } from "../../../system/warm-worker";
import type { Kit } from "../kit";
import { isOle } from "./damage";
import { shownUrl } from "./location";
import { isLockedPpt } from "./marks";
import { takeOffline } from "./network";
import { storeAs } from "./store";
import { properties, typed, type Uno, type UnoObject, unoException, unoOver } from "./uno";

export type DocumentKind = "text" | "sheet" | "slides";

/** A file for LibreOffice to load, and how. `olderFilter` is tried when `filter` cannot read it. */
export type Loadable = {
  path: string;
  extension: string;
  kind: DocumentKind;
  filter: string;
  filterOptions?: string;
  olderFilter?: string;
};

/** `url` is where the file really lies, which the document itself is not told. */
export type OpenDocument = { uno: Uno; document: UnoObject; url: string; kind: DocumentKind; worker: WarmWorker };

const NEVER_RUN_MACROS = typed("short", 0);
const NEVER_UPDATE_LINKS = typed("short", 0);
const OOXML = ["docx", "xlsx", "pptx"];
const LOCKED_INSIDE = ["doc", "xls", "odt", "ods", "odp"];

async function tryLoad(
  uno: Uno,
  task: Task,
  url: string,
  settings: Record<string, unknown>,
): Promise<UnoObject | null> {
  const load = properties({
    InputStream: await uno.call(uno.files, "openFileRead", url),
    ReadOnly: false,
    Hidden: true,
    AsTemplate: false,
    MacroExecutionMode: NEVER_RUN_MACROS,
    UpdateDocMode: NEVER_UPDATE_LINKS,
    ...settings,
  });
  try {
    return await uno.call<UnoObject | null>(uno.desktop, "loadComponentFromURL", shownUrl(task), "_blank", 0, load);
  } catch (error) {
    if (!unoException(error)) throw error;
    // A LibreOffice that is dying raises exceptions too, and that is no fault of the file.
    await uno.call(uno.desktop, "getComponents");
    return null;
  }
}

async function isLocked(kit: Kit, task: Task, { path, extension }: Loadable): Promise<boolean> {
  if (OOXML.includes(extension)) return isOle(path);
  return LOCKED_INSIDE.includes(extension) && kit.runStep("isLocked", task, { input: path }, { extension });
}

async function unreadable(file: Loadable): Promise<ConvertdError> {
  if (file.extension === "ppt" && (await isLockedPpt(file.path))) {
    return new ConvertdError("unsupported_input", "LibreOffice cannot open a locked ppt file. Save it as pptx.");
  }
  return new ConvertdError("corrupt_input", `This ${file.extension} file is damaged or cut off, and cannot be read.`);
}

/** The password goes in only once the file proves locked, which is how we know that it hid something. */
async function load(
  kit: Kit,
  uno: Uno,
  url: string,
  task: Task,
  file: Loadable,
): Promise<[UnoObject, unlocked: boolean]> {
  const settings = { FilterName: file.filter, FilterOptions: file.filterOptions };
  const plain = await tryLoad(uno, task, url, settings);
  if (plain) return [plain, false];
  if (!(await isLocked(kit, task, file))) {
    const older = file.olderFilter && (await tryLoad(uno, task, url, { FilterName: file.olderFilter }));
    if (older) return [older, false];
    throw await unreadable(file);
  }
  const password = task.inputPassword;
  if (password === undefined) {
    throw new ConvertdError("password_required", "This file is locked. Send its password as input_password.");
  }
  const unlocked = await tryLoad(uno, task, url, { ...settings, Password: String(password) });
  if (unlocked) return [unlocked, true];
  throw new ConvertdError(
    "wrong_password",
    "input_password does not open this file. Either it is wrong, or LibreOffice cannot read this kind of encryption.",
  );
}

async function scanUnlocked(task: Task, file: Loadable, open: OpenDocument): Promise<void> {
  // Otherwise whatever is saved from a locked OOXML file is locked again.
  const noKey = typed("[]com.sun.star.beans.NamedValue", []);
  await open.uno.call(open.document, "setArgs", properties({ EncryptionData: noKey }));
  const copy = join(task.workDir, `unlocked.${file.extension}`);
  await storeAs(open, { FilterName: file.filter }, copy);
  await task.scan(copy);
  rmSync(copy);
}

/** Plain text names no paper, and the profile's locale would choose Letter. */
async function useA4({ uno, document }: OpenDocument): Promise<void> {
  const styles = await uno.call(await uno.get(document, "StyleFamilies"), "getByName", "PageStyles");
  const page = await uno.call(styles, "getByName", "Standard");
  await uno.set(page, "Width", 21000);
  await uno.set(page, "Height", 29700);
}

/** Loads a file in a warm LibreOffice, and closes it afterwards. */
export function withDocument<Result>(
  kit: Kit,
  task: Task,
  file: Loadable,
  work: (open: OpenDocument) => Promise<Result>,
): Promise<Result> {
  return kit.office.use(task.signal, async (worker, afterwards) => {
    const uno = unoOver(worker);
    await takeOffline(uno, worker);
    const url = pathToFileURL(worker.give(file.path, `document.${file.extension}`)).href;
    let open: OpenDocument | undefined;
    afterwards(async () => {
      if (open) await uno.call(open.document, "close", true);
      // A limit or a full disk is reported under its own code, but ends LibreOffice all the same.
      else await uno.call(uno.desktop, "getComponents");
      await uno.forget();
    });
    const [document, unlocked] = await load(kit, uno, url, task, file);
    open = { uno, document, url, kind: file.kind, worker };
    if (unlocked) await scanUnlocked(task, file, open);
    if (file.extension === "txt") await useA4(open);
    return work(open);
  });
}
