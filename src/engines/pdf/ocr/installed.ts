import { TESSERACT } from "../../../catalog/operations/pdf";
import { LANGUAGE_PREFIX, LANGUAGES } from "../../../catalog/options/ocr";
import { run } from "../../../system/run";
import type { Launcher } from "../../../system/sandbox";

/** Tesseract and each of its languages. Without the default language, it counts as missing. */
export async function installedOcr(launcher: Launcher): Promise<string[]> {
  const answer = await run(launcher, { command: ["tesseract", "--list-langs"] }).catch(() => undefined);
  const languages = (answer?.stdout ?? "").split("\n").filter((name) => LANGUAGES.check(name) === undefined);
  if (!languages.includes(LANGUAGES.default)) return [];
  return [TESSERACT.id, ...languages.map((name) => LANGUAGE_PREFIX + name)];
}
