import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Task } from "../../catalog/engine";
import type { DocumentKind } from "../../catalog/formats";
import type { EXPORT_DOCUMENT } from "../../catalog/operations/libreoffice";
import type { OptionsFor } from "../../catalog/operations/operation";
import type { CallInSandbox } from "../../system/own-workers";
import type { WarmPool } from "../../system/warm-pool";
import type { WarmWorker } from "../../system/warm-worker";
import { properties, type Uno, type UnoObject } from "./uno";
import type { OfficeFunctions } from "./worker";

/** The engine's processes: warm copies of LibreOffice, and our own workers for the bytes that go in and come out. */
export type Office = {
  pool: WarmPool;
  inSandbox: CallInSandbox<OfficeFunctions>;
  /** The largest picture that a page embedded in a document may hold. */
  maxMegapixels: number;
  /** Whether this LibreOffice turns content controls into a PDF's form fields. */
  makesFieldsOfControls: boolean;
  /** Whether the package that reads and draws equations is installed. */
  hasMath: boolean;
};

/** With `onePage`, the PDF holds only the first page of `page_range`. */
export type ExportTask = Task<OptionsFor<typeof EXPORT_DOCUMENT> & { onePage?: true; page_range?: string }>;

export type OpenDocument = {
  uno: Uno;
  document: UnoObject;
  /** The documents whose place a changed copy has taken. They are closed with it. */
  replaced: UnoObject[];
  kind: DocumentKind;
  worker: WarmWorker;
  /** Where the file really lies, which the document itself is not told. */
  url: string;
  /** Where LibreOffice is told that it lies, so that fields and relative links hold no path of the server's. */
  shownUrl: string;
  /** Whether it took a password to open it. */
  wasLocked: boolean;
};

/** Stores the document with exactly these filter settings. */
export async function storeAs(
  { uno, document, worker }: Pick<OpenDocument, "uno" | "document" | "worker">,
  settings: Record<string, unknown>,
  destination: string,
): Promise<void> {
  await uno.call(document, "storeToURL", pathToFileURL(join(worker.outbox, "result")).href, properties(settings));
  worker.take("result", destination);
}

/** The distinct characters of a text document's body. */
export async function bodyCharacters({ uno, document }: OpenDocument): Promise<string> {
  return uno.distinct(await uno.call(document, "getText"), "getString");
}
