import { lines } from "./lines";
import type { Reporter } from "./own-workers";
import { findProgram } from "./platform";
import { startProcess } from "./process";

const CODE_POINTS = 0x110000;

/** A flag for each code point that some font can draw, or nothing where fontconfig's tools are not installed. */
async function readCoverage(): Promise<Uint8Array | undefined> {
  const program = findProgram("fc-list");
  if (!program) return undefined;
  const env = { FONTCONFIG_FILE: process.env.FONTCONFIG_FILE ?? "", HOME: process.env.HOME ?? "" };
  const child = startProcess({ command: [program, "--format", "%{charset}\n"], env });
  const covered = new Uint8Array(CODE_POINTS);
  for await (const line of lines(child.stdout)) {
    for (const [, first = "", last = first] of line.matchAll(/([\da-f]+)(?:-([\da-f]+))?/g)) {
      covered.fill(1, Number.parseInt(first, 16), Number.parseInt(last, 16) + 1);
    }
  }
  return (await child.exited).code === 0 ? covered : undefined;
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
