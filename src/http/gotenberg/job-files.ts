import { link } from "node:fs/promises";
import { join } from "node:path";
import { FORMATS, type FormatId, splitExtension } from "../../catalog/formats";
import { UNKNOWN } from "../../catalog/formats/unconvertible";
import { ConvertdError } from "../../core/errors";
import { quoted } from "../../core/spelling";
import type { TransientRequest } from "../../service/transient";
import type { Order, OrderFile } from "./route";

type JobFile = TransientRequest["files"][number];

/**
 * Clients declare any type at all, so a file's name stands in for it. A file with one of these extensions must be what
 * it says. Any other is taken for what its bytes show, as LibreOffice opens a doc that is named docx.
 */
const HELD_TO_THEIR_NAME: readonly (FormatId | undefined)[] = ["pdf", "html", "md"];

export function nameOf(file: OrderFile): string {
  return "file" in file ? (file.name ?? file.file.name) : file.name;
}

/** The form's field that an error about this file names. */
export function fieldOf(file: OrderFile): string {
  return file.field ?? ("file" in file ? file.file.part : "files");
}

/** Storage takes a file away from its path, so each use of one has a path of its own. */
async function place(file: OrderFile, path: string): Promise<number> {
  if (!("file" in file)) return Bun.write(path, file.content);
  await link(file.file.path, path);
  return file.file.size;
}

/** Of two assets with one name, Gotenberg keeps the last. */
export function distinctAssets({ assets = [] }: Order): OrderFile[] {
  return [...new Map(assets.map((asset) => [nameOf(asset), asset])).values()];
}

/** Puts an order's inputs and assets in the folder, and describes them for the type check. */
export async function placeFiles(order: Order, folder: string): Promise<JobFile[]> {
  const placed: JobFile[] = [];
  for (const [list, files] of [["inputs", order.inputs] as const, ["assets", distinctAssets(order)] as const]) {
    for (const [position, file] of files.entries()) {
      const path = join(folder, `${list}-${position}`);
      const name = nameOf(file);
      const { format } = splitExtension(name);
      const mime = format && HELD_TO_THEIR_NAME.includes(format) ? FORMATS[format].mime : UNKNOWN;
      const size = await place(file, path);
      const field = `${list}[${position}]`;
      if (size === 0 && list === "inputs" && format === "pdf") {
        throw new ConvertdError("corrupt_input", `${quoted(name)} is empty.`, { field });
      }
      placed.push({ path, name, mime, size, field, isAsset: list === "assets", password: file.password });
    }
  }
  return placed;
}
