import { openImage } from "../../../../../system/sharp";
import { runProgram } from "../../../../../system/worker-programs";
import type { EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";

const MOST_PAGES_CHECKED = 8;
const PREVIEW_SIDE = 64;
const COVERED_SHARE = 0.8;

/** Only drawing a page finds everything that can cover it: a scan, a slide's background, or a browser's white paper. */
async function isCovered(pdf: EditedPdf, page: number): Promise<boolean> {
  const preview = pdf.scratchPath("preview");
  const options = `-png -transp -cropbox -singlefile -scale-to ${PREVIEW_SIDE} -f ${page} -l ${page}`.split(" ");
  const { code } = await runProgram(["pdftocairo", ...options, pdf.storedPath, preview]);
  if (code !== 0) return false;
  const alpha = await openImage(`${preview}.png`).ensureAlpha().extractChannel("alpha").raw().toBuffer();
  return alpha.filter((sample) => sample > 250).length > alpha.length * COVERED_SHARE;
}

/** Looks at a few of the pages, spread from the first to the last. */
export async function warnOfHiddenMark(pdf: EditedPdf, pages: readonly number[], context: EditContext): Promise<void> {
  const count = Math.min(pages.length, MOST_PAGES_CHECKED);
  const step = (pages.length - 1) / Math.max(1, count - 1);
  for (let at = 0; at < count; at++) {
    const page = pages[Math.round(at * step)] ?? 1;
    if (!(await isCovered(pdf, page))) continue;
    const cause = `Page ${page} is covered by a scan or a background, which hides a mark under it. Other pages may be too.`;
    return context.warn("mark_hidden", `${cause} Leave out under, and set opacity instead.`);
  }
}
