import type { EngineContext } from "../../system/engine-context";
import { openFonts } from "../../system/fonts";
import { findProgram } from "../../system/platform";
import { run } from "../../system/run";
import { type Finding, ok, warning } from "./finding";

const CHECK = "fonts";

/** Any one of `families` will do. */
const WANTED = [
  { use: "Arial and Times New Roman", families: ["Liberation Sans", "Arimo", "Arial"], package: "fonts-liberation" },
  { use: "Calibri", families: ["Carlito", "Calibri"], package: "fonts-crosextra-carlito" },
  { use: "Cambria", families: ["Caladea", "Cambria"], package: "fonts-crosextra-caladea" },
  { use: "most scripts", families: ["Noto Sans Devanagari"], package: "fonts-noto-core" },
  { use: "Chinese, Japanese and Korean", families: ["Noto Sans CJK JP"], package: "fonts-noto-cjk" },
  { use: "emoji", families: ["Symbola", "Noto Emoji"], package: "fonts-symbola" },
];

/** Asks from inside the sandbox, which hides the fonts in a user's home from the engines. */
export async function checkFonts(context: EngineContext, fontDir: string, signal: AbortSignal): Promise<Finding[]> {
  const fonts = openFonts(context, fontDir);
  if (!findProgram("fc-list")) {
    return [warning(CHECK, "Fonts cannot be listed, so no conversion warns of a missing one.", "Install fontconfig.")];
  }
  const { stdout } = await run(context.launcher, { ...fonts, signal, command: ["fc-list", "--format", "%{family}\n"] });
  const installed = new Set(stdout.split(/[,\n]/));
  const missing = WANTED.filter(({ families }) => !families.some((family) => installed.has(family)));
  if (missing.length === 0)
    return [ok(CHECK, "There are fonts for the usual Office ones and for the world's scripts.")];
  const message = `Documents may be laid out or drawn wrongly. There is no font for: ${missing.map(({ use }) => use).join("; ")}.`;
  return [
    warning(CHECK, message, `Install ${missing.map((font) => font.package).join(", ")}, and restart the server.`),
  ];
}
