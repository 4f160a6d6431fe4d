import type { PlaceKind, Reading } from "../../readers/words/reading";
import type { ExportTask, Office } from "./document";

// A check that cannot run says nothing, and never fails the conversion.

/** Only a browser can tell what a page shows, a PDF is checked by its own engine, and flat ODS is not yet a result. */
function isComparable({ source, target }: ExportTask): boolean {
  return source !== "html" && source !== "pdf" && target !== "fods";
}

/** Never rejects, so that it can run while LibreOffice loads the file. */
export async function readInputWords(office: Office, task: ExportTask): Promise<Reading | undefined> {
  if (!isComparable(task)) return undefined;
  return office
    .inSandbox("readInputWords", task, { input: task.input }, { format: task.source })
    .catch(() => undefined);
}

function excusedPlaces({ target, options, hasWarned }: ExportTask): PlaceKind[] {
  const excused: PlaceKind[] = [];
  if (target === "html" || target === "epub" || options.single_page_sheets) excused.push("margin", "margin shape");
  // A web page holds shapes and equations as pictures.
  if (target === "html" || hasWarned("images_dropped")) excused.push("shape", "margin shape", "diagram", "equation");
  // Writer keeps SmartArt as a picture, whose words only a PDF holds as text.
  if (target === "odt" || target === "rtf") excused.push("diagram");
  return excused;
}

/** These show an embedded file's icon at most. */
const WITHOUT_EMBEDDED_FILES: readonly string[] = ["pdf", "html", "epub", "txt"];

/** Warns of losses that a comparison of words cannot find. */
export function warnOfLostObjects(task: ExportTask, { attachments, newerCharts }: Reading): void {
  if (attachments && WITHOUT_EMBEDDED_FILES.includes(task.target)) {
    task.warn("features_dropped", `Embedded files that are shown as icons are left out: ${attachments}.`);
  }
  if (newerCharts) {
    const kinds = "Charts of Excel's newer kinds, such as waterfall and treemap,";
    task.warn("features_dropped", `${kinds} cannot be drawn and are left out: ${newerCharts}.`);
  }
}

/** What the options add to the pages is expected there too. */
function asPrinted({ options }: ExportTask, input: Reading): Reading {
  if (input.slides === undefined) return input;
  const { hidden_slides, notes, only_notes } = options;
  const slides = (hidden_slides ? input.slides : input.pages) ?? 0;
  // A notes page need not show its slide.
  const passages =
    hidden_slides || only_notes ? input.passages.map((each) => ({ ...each, unprinted: only_notes })) : input.passages;
  return { ...input, passages, pages: notes && !only_notes ? 2 * slides : slides };
}

/**
 * Warns of words, slides and sheets that the result lacks, and of hidden text that it shows.
 * `replacedText` is what the indexes held before they were updated.
 */
export async function compareWithInput(
  office: Office,
  task: ExportTask,
  input: Reading | undefined,
  replacedText: string,
): Promise<void> {
  if (input) warnOfLostObjects(task, input);
  if (!input || task.hasWarned("content_missing", "input_repaired")) return;
  const comparison = {
    input: asPrinted(task, input),
    replacedText,
    target: task.target,
    excused: excusedPlaces(task),
    lacksFont: task.hasWarned("font_missing"),
  };
  await office.inSandbox("compareWithInput", task, { input: task.output }, comparison).catch(() => undefined);
  task.signal.throwIfAborted();
}
