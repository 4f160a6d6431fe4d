import { option } from "./spec";

/** Tesseract names a language like deu or chi_sim, and a whole script like Cyrillic. */
const LANGUAGE = /^(?:[a-z]{3}(?:_[a-z]+){0,2}|[A-Z][A-Za-z_]{1,30})$/;
const MOST_LANGUAGES = 8;

/** Starts the id under which a language counts as installed. */
export const LANGUAGE_PREFIX = "tesseract:";

function packageOf(language: string): string {
  if (/^[A-Z]/.test(language)) return "the tesseract-ocr-script package of that script";
  return `tesseract-ocr-${language.replaceAll("_", "-")}`;
}

export const LANGUAGES = option({
  key: "languages",
  label: "Languages",
  group: "OCR",
  help: "The languages of scanned text, joined by +, such as deu+eng.",
  type: "string",
  default: "eng",
  check(value) {
    const names = value.split("+");
    const isValid = names.length <= MOST_LANGUAGES && names.every((name) => LANGUAGE.test(name) && name !== "osd");
    return isValid ? undefined : `up to ${MOST_LANGUAGES} of tesseract's codes joined by +, such as deu+eng or chi_sim`;
  },
  installable: { prefix: LANGUAGE_PREFIX, namesIn: (value) => value.split("+"), packageOf },
});

export const OCR_MODE = option({
  key: "mode",
  label: "Mode",
  group: "OCR",
  help: "missing leaves pages that have text alone. redo replaces the text of an earlier recognition.",
  type: "enum",
  values: ["missing", "redo"],
  default: "missing",
});

export const AUTO_ROTATE = option({
  key: "auto_rotate",
  label: "Turn pages upright",
  group: "OCR",
  help: "Turns scanned pages that lie sideways or upside down.",
  type: "boolean",
  default: "true",
});
