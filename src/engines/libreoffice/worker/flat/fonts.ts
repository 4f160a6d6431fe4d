import { type Document, type Element, isTag, isText } from "domhandler";
import { descendants, parseXml } from "../../../../readers/xml-tree";
import { lines } from "../../../../system/lines";
import type { WorkerJob } from "../../../../system/own-workers";
import { findProgram } from "../../../../system/platform";
import { startInWorker } from "../../../../system/process";
import { removeHidden } from "./hidden";
import { pageMargins, stylesOf, type TextProperties } from "./styles";

/** Installed fonts, each with the fonts whose letters are exactly as wide. */
const SAME_METRICS: Record<string, RegExp> = {
  liberationsans: /^(arial(mt|ce|cyr)?|helvetica|helv|arimo|albany(amt)?)$/,
  liberationsansnarrow: /^(arial|helvetica)narrow$/,
  liberationserif: /^(times(new)?(roman)?(psmt|ce|cyr)?|tmsrmn|tinos|thorndale(amt)?)$/,
  liberationmono: /^(courier(new)?(psmt)?|cousine|cumberland(amt)?)$/,
  carlito: /^calibri(light)?$/,
  caladea: /^cambria$/,
  gelasio: /^georgia$/,
};

/** LibreOffice maps symbol fonts to its own, and a generic name asks for no font in particular. */
const NEEDS_NO_MATCH = /^(symbol|(open|star)symbol|wingdings\d?|webdings|cambriamath|(sans)?serif|sans|monospace|)$/;

/** A style names a font for each of three groups of scripts. The key is the ending of the property's name. */
const SCRIPTS = {
  "": /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\d]/u,
  "-asian": /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u,
  "-complex": /(?=\p{L})[\u0590-\u0eff]/u,
};

const UNPRINTED =
  /^(office:(annotation|binary-data)|presentation:notes|text:tracked-changes|draw:object|svg:(title|desc))$/;
const MOST_NAMED = 8;

const comparable = (family: string): string => family.toLowerCase().replace(/[\s'"-]/g, "");

/** Nothing where fontconfig's tools are not installed. */
async function readInstalled(): Promise<Set<string> | undefined> {
  const program = findProgram("fc-list");
  if (!program) return undefined;
  const env = { FONTCONFIG_FILE: process.env.FONTCONFIG_FILE ?? "", HOME: process.env.HOME ?? "" };
  const child = startInWorker({ command: [program, "--format", "%{family},%{fullname}\n"], env });
  const families = (await Array.fromAsync(lines(child.stdout))).flatMap((line) => line.split(","));
  return (await child.exited).code === 0 ? new Set(families.map(comparable)) : undefined;
}

function fontsOfVisibleText(document: Document): Set<string> {
  const styles = stylesOf(document);
  removeHidden(document, styles);
  const faces = descendants(document, "style:font-face");
  const families = new Map(faces.map(({ attribs }) => [attribs["style:name"], attribs["svg:font-family"]]));
  const used = new Set<string>();

  function visit(element: Element, inherited: TextProperties): void {
    const own = styles.of(element);
    if (UNPRINTED.test(element.name)) return;
    const fonts = { ...inherited };
    for (const script of Object.keys(SCRIPTS)) {
      const family = own[script ? `style:font-family${script}` : "fo:font-family"];
      fonts[script] = families.get(own[`style:font-name${script}`]) ?? family ?? fonts[script];
    }
    for (const child of element.children) {
      if (isTag(child)) visit(child, fonts);
      if (!isText(child)) continue;
      for (const [script, letters] of Object.entries(SCRIPTS)) {
        if (letters.test(child.data)) used.add(fonts[script] ?? "");
      }
    }
  }

  const [text] = descendants(document, "office:text");
  // The defaults for the other scripts are often LibreOffice's own choice, and not the author's.
  const defaults = { "": families.get(styles.defaults(text ? "paragraph" : "graphic")["style:font-name"]) };
  const margins = [...pageMargins(document, "header"), ...pageMargins(document, "footer")];
  for (const part of text ? [text, ...margins] : descendants(document, "draw:page")) visit(part, defaults);
  return used;
}

let installedFonts: Promise<Set<string> | undefined> | undefined;

/** Takes flat ODF. `inPdf` names the fonts that were drawn, which include those that the document brought along. */
export async function warnOfReplacedFonts(job: WorkerJob, { inPdf }: { inPdf: string[] }): Promise<void> {
  installedFonts ??= readInstalled();
  const installed = await installedFonts;
  if (!installed) return;
  const isAtHand = (family: string): boolean =>
    installed.has(family) ||
    NEEDS_NO_MATCH.test(family) ||
    inPdf.some((drawn) => comparable(drawn).startsWith(family)) ||
    Object.entries(SAME_METRICS).some(([standIn, originals]) => originals.test(family) && installed.has(standIn));

  const used = fontsOfVisibleText(parseXml(await Bun.file(job.input).text()));
  const absent = [...used].filter((list) => !list.split(/[,;]/).map(comparable).some(isAtHand));
  if (absent.length === 0) return;
  const names = absent.slice(0, MOST_NAMED).map((family) => family.replace(/['"]/g, "").slice(0, 64));
  const more = absent.length > MOST_NAMED ? ` and ${absent.length - MOST_NAMED} more` : "";
  job.warn(
    "font_missing",
    `These fonts are not installed and were replaced, so lines and pages may break elsewhere: ${names.join(", ")}${more}. Add them to the server's workers.document.font_dir.`,
  );
}
