import type { FormatId } from "../formats";
import type { OptionSpec } from "../route";

/** The options that only spreadsheets have. */
export function sheetOptions(_source: FormatId, _target: FormatId): OptionSpec[] {
  return [];
}
