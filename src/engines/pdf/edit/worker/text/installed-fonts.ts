import { ConvertdError } from "../../../../../core/errors";
import { findProgram } from "../../../../../system/platform";
import { runProgram } from "../../../../../system/worker-programs";

export type FontStyle = {
  /** As fontconfig knows it. Default: Liberation Sans, which has the widths of Helvetica and Arial. */
  family?: string;
  bold?: boolean;
  italic?: boolean;
};

export type InstalledFont = {
  path: string;
  /** Its place in a collection. */
  index: number;
  family: string;
  postScriptName: string;
  has(character: string): boolean;
};

const FIELDS = "%{file}\t%{index}\t%{family[0]}\t%{postscriptname}\t%{charset}\n";
const OPENTYPE_FILE = /\.(ttf|otf|ttc|otc)$/i;

function fontOf(line: string): InstalledFont {
  const [path = "", index, family = "", postScriptName = "", charset = ""] = line.split("\t");
  let ranges: number[][] | undefined;
  function has(character: string): boolean {
    ranges ??= charset.split(" ").map((range) => range.split("-").map((hex) => Number.parseInt(hex, 16)));
    const code = character.codePointAt(0) ?? 0;
    return ranges.some(([first = 0, last = first]) => code >= first && code <= last);
  }
  // The upper bits name an instance of a variable font.
  return { path, index: Number(index) & 0xffff, family, postScriptName, has };
}

/** The best match for a style, and then the fonts to fall back on, with the plain ones of Noto first. */
export async function installedFonts({ family, bold, italic }: FontStyle): Promise<InstalledFont[]> {
  const name = (family ?? "Liberation Sans").replace(/[\\:,-]/g, "\\$&");
  const pattern = `${name}:weight=${bold ? "bold" : "regular"}:slant=${italic ? "italic" : "roman"}`;
  const fonts: InstalledFont[] = [];
  if (findProgram("fc-match")) {
    const onLine = (line: string): void => void fonts.push(fontOf(line));
    await runProgram(["fc-match", "--all", "--format", FIELDS, "--", pattern], { onLine });
  }
  const [best, ...others] = fonts.filter(({ path }) => OPENTYPE_FILE.test(path));
  if (!best) throw new ConvertdError("misconfigured", "The server needs to install: fontconfig, fonts-liberation.");
  const isPlain = (font: InstalledFont): number => Number(font.family.startsWith("Noto Sans"));
  return [best, ...others.sort((one, other) => isPlain(other) - isPlain(one))];
}
