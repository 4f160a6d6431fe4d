import { quoted } from "../core/spelling";
import { lines } from "./lines";
import type { Reporter } from "./own-workers";
import { findProgram } from "./platform";
import { startInWorker } from "./process";

const CODE_POINTS = 0x110000;

/** Says whether fontconfig's tools are installed and gave the whole list. */
async function listFonts(options: readonly string[], onLine: (line: string) => void): Promise<boolean> {
  const program = findProgram("fc-list");
  if (!program) return false;
  const env = { FONTCONFIG_FILE: process.env.FONTCONFIG_FILE ?? "", HOME: process.env.HOME ?? "" };
  const child = startInWorker({ command: [program, ...options], env });
  for await (const line of lines(child.stdout)) onLine(line);
  return (await child.exited).code === 0;
}

/** A flag for each code point that some font can draw, or nothing where fontconfig's tools are not installed. */
async function readCoverage(): Promise<Uint8Array | undefined> {
  const covered = new Uint8Array(CODE_POINTS);
  const isWhole = await listFonts(["--format", "%{charset}\n"], (line) => {
    for (const [, first = "", last = first] of line.matchAll(/([\da-f]+)(?:-([\da-f]+))?/g)) {
      covered.fill(1, Number.parseInt(first, 16), Number.parseInt(last, 16) + 1);
    }
  });
  return isWhole ? covered : undefined;
}

const MOST_NAMED = 8;

/** What needs no glyph, and the range in which symbol fonts keep theirs, which LibreOffice maps to its own. */
export const NEEDS_NO_FONT = /[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\uf000-\uf0ff\ufffc]/u;

let coverage: Promise<Uint8Array | undefined> | undefined;

/** For workers only. Warns of those among the characters that no installed font can draw. */
export async function warnOfMissingGlyphs(job: Pick<Reporter, "warn">, characters: Set<string>): Promise<void> {
  coverage ??= readCoverage();
  const covered = await coverage;
  if (!covered) return;
  const missing = [...characters].filter(
    (character) => !covered[character.codePointAt(0) ?? 0] && !NEEDS_NO_FONT.test(character),
  );
  warnOfUndrawable(job, missing);
}

export function warnOfUndrawable(job: Pick<Reporter, "warn">, missing: readonly string[]): void {
  if (missing.length === 0) return;
  const names = missing
    .slice(0, MOST_NAMED)
    .map((character) => `${character} (U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")})`);
  const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : "";
  job.warn(
    "font_missing",
    `No installed font can draw ${names.join(", ")}${more}. Add one to the server's workers.document.font_dir.`,
  );
}

/** For workers only. Warns if a family that was asked for by name is not installed. */
export async function warnOfMissingFamily(job: Pick<Reporter, "warn">, family: string | undefined): Promise<void> {
  if (family === undefined || /^(serif|sans-serif|monospace)$/i.test(family)) return;
  const found: string[] = [];
  await listFonts([family.replaceAll("-", "\\-"), "family"], (line) => found.push(line));
  if (found.length === 0) job.warn("font_missing", `The font ${quoted(family)} is not installed, and was replaced.`);
}
