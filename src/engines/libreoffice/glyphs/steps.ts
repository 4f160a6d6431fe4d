import type { WorkerJob } from "../../../system/own-workers";
import { readCoverage } from "./coverage";
import { drawnCharacters } from "./drawn";

const NAMED = 8;

/** What needs no glyph, and the range in which symbol fonts keep theirs, which LibreOffice maps to its own. */
const NEEDS_NO_FONT = /[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\uf000-\uf0ff\ufffc]/u;

let coverage: Promise<Uint8Array | undefined> | undefined;

/** `alsoHolds` is text of the document, since LibreOffice leaves some characters out instead of drawing a box. */
async function warnOfMissingGlyphs(job: WorkerJob, { alsoHolds }: { alsoHolds: string }): Promise<void> {
  coverage ??= readCoverage();
  const covered = await coverage;
  if (!covered) return;
  const characters = drawnCharacters(Buffer.from(await Bun.file(job.input).arrayBuffer())).union(new Set(alsoHolds));
  const missing = [...characters].filter(
    (character) => !covered[character.codePointAt(0) ?? 0] && !NEEDS_NO_FONT.test(character),
  );
  if (missing.length === 0) return;
  const names = missing
    .slice(0, NAMED)
    .map((character) => `${character} (U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")})`);
  const more = missing.length > NAMED ? ` and ${missing.length - NAMED} more` : "";
  job.warn(
    "font_missing",
    `No installed font can draw ${names.join(", ")}${more}. Add one to the server's workers.document.font_dir.`,
  );
}

export const GLYPH_STEPS = { warnOfMissingGlyphs };
