import { pathToFileURL } from "node:url";
import type { Task } from "../../../catalog/task";
import { ConvertdError } from "../../../core/errors";
import type { WarmWorker } from "../../../system/warm-worker";
import type { Kit } from "../kit";
import { properties, type Uno, type UnoObject, unoOver } from "./uno";

export type DocumentKind = "text" | "sheet" | "slides";

/** A file for LibreOffice to load, and how. */
export type Loadable = { path: string; extension: string; kind: DocumentKind; filter: string; filterOptions?: string };

export type OpenDocument = { uno: Uno; document: UnoObject; kind: DocumentKind; worker: WarmWorker };

/** Loads a file in a warm LibreOffice, and closes it afterwards. */
export function withDocument<Result>(
  kit: Kit,
  task: Task,
  file: Loadable,
  work: (open: OpenDocument) => Promise<Result>,
): Promise<Result> {
  return kit.office.use(task.signal, async (worker) => {
    const uno = unoOver(worker);
    const url = pathToFileURL(worker.give(file.path, `document.${file.extension}`)).href;
    const load = { Hidden: true, FilterName: file.filter, FilterOptions: file.filterOptions };
    const document = await uno.call<UnoObject | null>(
      uno.desktop,
      "loadComponentFromURL",
      url,
      "_blank",
      0,
      properties(load),
    );
    if (!document) throw new ConvertdError("corrupt_input", "LibreOffice cannot read this file.");
    try {
      return await work({ uno, document, kind: file.kind, worker });
    } finally {
      await uno.call(document, "close", true);
      await uno.forget();
    }
  });
}
