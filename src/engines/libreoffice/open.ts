import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { LocalFile, RunContext } from "../../catalog/engine";
import type { FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import type { WarmWorker } from "../../system/warm-worker";
import { type Office, type OpenDocument, storeAs } from "./document";
import type { OfficeFormat } from "./formats";
import { finishImport, unreadableVariant } from "./imports";
import { takeOffline } from "./pool";
import { properties, typed, type Uno, type UnoObject, unoException, unoOver } from "./uno";
import type { InputCheck } from "./worker/check-input";

/** A file that has passed its checks, and may be loaded. */
export type CheckedFile = Omit<LocalFile, "format"> &
  InputCheck & {
    format: OfficeFormat;
    /** Holds the files that were embedded in it. */
    folder: string;
  };

type Location = Pick<OpenDocument, "url" | "shownUrl">;

const NEVER_RUN_MACROS = typed("short", 0);
const NEVER_UPDATE_LINKS = typed("short", 0);

/** Has a sandboxed worker look for damage, a lock and, if asked, macros, and rewrite what LibreOffice would lose or fetch. */
export async function checkFile(
  office: Office,
  file: LocalFile,
  format: OfficeFormat,
  context: RunContext,
  { findMacros, target, encoding }: { findMacros: boolean; target?: FormatId; encoding?: string },
): Promise<CheckedFile> {
  const outputFolder = join(context.workDir, "checked");
  const check = await office.inSandbox(
    "checkInput",
    context,
    { input: file.path, outputFolder },
    {
      format,
      findMacros,
      encoding,
      editable: target === "docx" || target === "odt" || target === "rtf",
      controlsBecomeFields: target === "pdf" && office.makesFieldsOfControls,
      maxMegapixels: office.maxMegapixels,
    },
  );
  context.extendTimeout(check.extraSeconds);
  const path = check.rewritten ? join(outputFolder, "rewritten") : file.path;
  return { ...file, ...check, path, format, folder: outputFolder };
}

function shownUrlOf(file: CheckedFile): string {
  const name = file.name.toWellFormed().replace(/^.*[/\\]|\p{Cc}/gsu, "");
  return `file:///uploaded/${encodeURIComponent(/[^.]/.test(name) ? name : `document.${file.format.id}`)}`;
}

async function loadSettings(uno: Uno, url: string, settings: Record<string, unknown>): Promise<unknown> {
  return properties({
    InputStream: await uno.call(uno.files, "openFileRead", url),
    ReadOnly: false,
    Hidden: true,
    AsTemplate: false,
    MacroExecutionMode: NEVER_RUN_MACROS,
    UpdateDocMode: NEVER_UPDATE_LINKS,
    ...settings,
  });
}

async function tryLoad(
  uno: Uno,
  { url, shownUrl }: Location,
  settings: Record<string, unknown>,
): Promise<UnoObject | null> {
  const load = await loadSettings(uno, url, settings);
  try {
    return await uno.call<UnoObject | null>(uno.desktop, "loadComponentFromURL", shownUrl, "_blank", 0, load);
  } catch (error) {
    if (!unoException(error)) throw error;
    // A LibreOffice that is dying raises exceptions too, and that is no fault of the file.
    await uno.call(uno.desktop, "getComponents");
    return null;
  }
}

/** Writer lays out every page as soon as a document has a view, so this loads one without. */
async function tryLoadWithoutView(uno: Uno, { url, shownUrl }: Location, file: CheckedFile): Promise<UnoObject | null> {
  const { importFilter: FilterName, filterOptions: FilterOptions } = file.format;
  const document = await uno.call(uno.serviceManager, "createInstance", "com.sun.star.text.TextDocument");
  try {
    await uno.call(document, "load", await loadSettings(uno, url, { URL: shownUrl, FilterName, FilterOptions }));
    return document;
  } catch (error) {
    if (!unoException(error)) throw error;
    await uno.call(document, "close", true);
    return null;
  }
}

async function addView({ uno, document }: OpenDocument): Promise<void> {
  const settings = properties({ Model: document, Hidden: true });
  await uno.call(uno.desktop, "loadComponentFromURL", "private:object", "_blank", 0, settings);
}

/** The password goes in only once the file proves locked, which is how we know that it hid something. */
async function load(
  uno: Uno,
  location: Location,
  file: CheckedFile,
): Promise<Pick<OpenDocument, "document" | "wasLocked">> {
  const { id, importFilter, filterOptions, olderImportFilter, lockable } = file.format;
  const settings = { FilterName: importFilter, FilterOptions: file.filterOptions ?? filterOptions };
  const plain = await tryLoad(uno, location, settings);
  if (plain) return { document: plain, wasLocked: false };

  if (!file.looksLocked) {
    const older = olderImportFilter && (await tryLoad(uno, location, { FilterName: olderImportFilter }));
    if (older) return { document: older, wasLocked: false };
    if (file.format.ifUnreadable) {
      throw unreadableVariant(file.format, "cannot read the version, the lock or the damaged content of");
    }
    throw new ConvertdError("corrupt_input", `This ${id} file is damaged or cut off, and cannot be read.`);
  }
  if (!lockable) {
    const advice = file.format.kind === "slides" ? "Save it as pptx." : "Save it without its password.";
    throw new ConvertdError("unsupported_input", `LibreOffice cannot open a locked ${id} file. ${advice}`);
  }
  if (file.password === undefined) {
    throw new ConvertdError("password_required", "This file is locked. Send its password as input_password.");
  }
  const unlocked = await tryLoad(uno, location, { ...settings, Password: file.password });
  if (unlocked) return { document: unlocked, wasLocked: true };
  throw new ConvertdError(
    "wrong_password",
    "input_password does not open this file. Either it is wrong, or LibreOffice cannot read this kind of encryption.",
  );
}

/** Replaces the open document with a changed copy of it. */
export async function reload(open: OpenDocument, path: string, FilterName: string): Promise<void> {
  const url = pathToFileURL(open.worker.give(path, `copy-${crypto.randomUUID()}`)).href;
  const copy = await tryLoad(open.uno, { url, shownUrl: open.shownUrl }, { FilterName });
  if (!copy) throw new ConvertdError("engine_failed", "LibreOffice could not read its own copy of the document.");
  // LibreOffice 25.2 crashes as it closes a docx that has endnotes in columns, so closing waits until the result is saved.
  open.replaced.push(open.document);
  open.document = copy;
}

/** The first scan could not see through the lock, so an unlocked copy is scanned. */
async function scanUnlocked(context: RunContext, format: OfficeFormat, open: OpenDocument): Promise<void> {
  // Otherwise whatever is saved from a locked OOXML file is locked again.
  const noKey = typed("[]com.sun.star.beans.NamedValue", []);
  await open.uno.call(open.document, "setArgs", properties({ EncryptionData: noKey }));
  const copy = join(context.workDir, `unlocked.${format.id}`);
  await storeAs(open, { FilterName: format.importFilter }, copy);
  await context.scan(copy);
  rmSync(copy);
}

/** Plain text names no paper, and the profile's locale would choose Letter. */
async function useA4({ uno, document }: OpenDocument): Promise<void> {
  const styles = await uno.call(await uno.get(document, "StyleFamilies"), "getByName", "PageStyles");
  const page = await uno.call(styles, "getByName", "Standard");
  await uno.set(page, "Width", 21000);
  await uno.set(page, "Height", 29700);
}

/** Loads a file in a warm LibreOffice, and closes it afterwards. `shorten` may edit a text before its pages are laid out. */
export function withDocument<Result>(
  office: Office,
  file: CheckedFile,
  context: RunContext,
  work: (open: OpenDocument) => Promise<Result>,
  shorten?: (open: OpenDocument) => Promise<void>,
): Promise<Result> {
  return office.pool.use(context.signal, async (worker, afterwards) => {
    const uno = unoOver(worker);
    await takeOffline(uno, worker);
    const location = locate(worker, file);
    let open: OpenDocument | undefined;
    afterwards(async () => {
      for (const replaced of open?.replaced ?? []) await uno.call(replaced, "close", true);
      if (open) await uno.call(open.document, "close", true);
      // A limit or a full disk is reported under its own code, but ends LibreOffice all the same.
      else await uno.call(uno.desktop, "getComponents");
      await uno.forget();
    });
    const mayShorten = shorten && file.format.kind === "text" && !file.looksLocked;
    const withoutView = mayShorten && (await tryLoadWithoutView(uno, location, file));
    const loaded = withoutView ? { document: withoutView, wasLocked: false } : await load(uno, location, file);
    open = { uno, worker, kind: file.format.kind, replaced: [], ...location, ...loaded };
    if (withoutView) {
      await shorten(open);
      await addView(open);
    }
    if (open.wasLocked) await scanUnlocked(context, file.format, open);
    if (file.format.id === "txt") await useA4(open);
    await finishImport(context, open, file);
    return work(open);
  });
}

function locate(worker: WarmWorker, file: CheckedFile): Location {
  const path = worker.give(file.path, `document.${file.format.id}`);
  const url = pathToFileURL(path).href;
  // The dBASE filter reads no stream, and opens the file itself. A table has no fields or links that could show its path.
  return { url, shownUrl: file.format.id === "dbf" ? url : shownUrlOf(file) };
}
