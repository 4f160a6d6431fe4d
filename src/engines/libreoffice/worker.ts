import { serveFunctions } from "../../system/own-workers";
import { GLYPH_STEPS } from "./glyphs/steps";
import { OFFICE_STEPS } from "./office/steps";
import { SHEET_STEPS } from "./sheet/steps";
import { TEXT_STEPS } from "./text/steps";

const FUNCTIONS = { ...GLYPH_STEPS, ...OFFICE_STEPS, ...SHEET_STEPS, ...TEXT_STEPS };

export type DocumentFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
