import type { Converter } from "../../catalog/task";
import type { ConverterContext } from "../context";

export type ArchiveSettings = { max_entries: number; max_unpacked_mb: number };

export function createArchiveConverter(_context: ConverterContext, _settings: ArchiveSettings): Converter {
  return { engines: async () => [], convert: async () => undefined, close: async () => undefined };
}
