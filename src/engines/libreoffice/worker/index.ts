import { serveFunctions } from "../../../system/own-workers";
import { removeAuthors } from "./authors";
import { checkInput } from "./check-input";
import { compareWithInput, readInputWords } from "./compare";
import { adaptText } from "./flat/adapt";
import { warnOfReplacedFonts } from "./flat/fonts";
import { finishPlainText } from "./flat/plain-text";
import { checkGlyphs } from "./glyphs";
import { checkImportedText } from "./imported-text";
import { formFieldsIn } from "./rewrite-input";
import { prepareWorkbook } from "./stored-results";

const FUNCTIONS = {
  adaptText,
  checkImportedText,
  checkInput,
  prepareWorkbook,
  compareWithInput,
  readInputWords,
  finishPlainText,
  formFieldsIn,
  warnOfReplacedFonts,
  removeAuthors,
  checkGlyphs,
};

export type OfficeFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
