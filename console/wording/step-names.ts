/** The steps whose `op` does not read well by itself. */
const NAMES = new Map([
  ["to_pdf", "Convert to PDF"],
  ["pages", "Arrange pages"],
  ["ocr", "Make searchable"],
  ["pdfa", "PDF/A"],
  ["pdfua", "PDF/UA"],
  ["factur_x", "Factur-X"],
  ["encrypt", "Protect"],
]);

export function stepName(op: string): string {
  return NAMES.get(op) ?? op.charAt(0).toUpperCase() + op.slice(1).replaceAll("_", " ");
}

/** A job's error begins as "Step 2 (page_numbers) failed". */
export function withStepNames(text: string): string {
  return text.replace(
    /^(Steps? \d+(?: to \d+)?) \(([\w, ]+)\)/,
    (_, steps: string, ops: string) => `${steps} (${ops.split(", ").map(stepName).join(", ")})`,
  );
}
