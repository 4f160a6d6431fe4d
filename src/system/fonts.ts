import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ConvertdError } from "../core/errors";
import type { EngineContext } from "./engine-context";

/** What an engine needs in order to see the operator's fonts beside the system's. */
export type Fonts = { read: readonly string[]; env: Record<string, string> };

/** LibreOffice before 7.5 picks a colour emoji font if it sees one, and then leaves its glyphs blank in a PDF. */
const NO_COLOUR_FONTS =
  '<selectfont><rejectfont><pattern><patelt name="color"><bool>true</bool></patelt></pattern></rejectfont></selectfont>';

export function openFonts({ scratch }: EngineContext, fontDir: string, { colour = false } = {}): Fonts {
  if (fontDir && !statSync(fontDir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ConvertdError("misconfigured", `workers.document.font_dir is ${fontDir}, which is not a folder.`);
  }
  const folder = scratch.create("fonts");
  const file = join(folder, "fonts.conf");
  const extra = fontDir && `<dir>${Bun.escapeHTML(fontDir)}</dir>`;
  const rules = colour ? "" : NO_COLOUR_FONTS;
  writeFileSync(file, `<fontconfig><include>/etc/fonts/fonts.conf</include>${extra}${rules}</fontconfig>`);
  return { read: fontDir ? [folder, fontDir] : [folder], env: { FONTCONFIG_FILE: file } };
}
