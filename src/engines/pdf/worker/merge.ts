import { join } from "node:path";
import type { EngineWarning } from "../../../core/warnings";
import type { WorkerJob } from "../../../system/own-workers";
import { Assembly, featuresLeftOut } from "./assemble/assembly";
import { PdfReader } from "./assemble/reader";
import { readSource, type Source } from "./assemble/source";
import { IrregularPdf } from "./assemble/syntax";
import { placeholderWarning } from "./catalog";
import { checkPageCount } from "./check-pages";
import { isInvoiceClaim, isPdfaClaim, isPdfuaClaim, PDFUA_DROPPED_WITH_PAGES } from "./claims";
import { SIGNATURE_BROKEN } from "./rewrite";

export type MergeInput = { heading?: string; stripMetadata: boolean };

/** Inputs are named by their positions. merged.pdf is a result only if none was irregular. */
export type MergeReport = { irregular: number[]; warnings: (EngineWarning & { input: number })[] };

function warningsFor(source: Source, renamedScriptedFields: boolean): EngineWarning[] {
  const warnings: EngineWarning[] = featuresLeftOut(source).map((feature) => ({
    code: "features_dropped",
    message: `The merged PDF does not have ${feature}.`,
  }));
  if (renamedScriptedFields) {
    const message = "Its form fields were renamed to keep them apart, so scripts that name them may no longer work.";
    warnings.push({ code: "features_dropped", message });
  }
  const placeholder = placeholderWarning(source.pdf, source.pages.length);
  if (placeholder) warnings.push(placeholder);
  if (source.isSigned) warnings.push(SIGNATURE_BROKEN);
  if (source.xmp.some(isPdfaClaim))
    warnings.push({ code: "pdfa_dropped", message: "It was PDF/A, and the merged PDF is not." });
  if (source.xmp.some(isPdfuaClaim)) warnings.push(PDFUA_DROPPED_WITH_PAGES);
  if (source.xmp.some(isInvoiceClaim)) {
    const message = "It was an electronic invoice. The merged PDF has its attachments, but is not marked as one.";
    warnings.push({ code: "features_dropped", message });
  }
  return warnings;
}

/** Holds one input at a time, and starts no program. */
export async function mergePdfs(job: WorkerJob, inputs: MergeInput[]): Promise<MergeReport> {
  const report: MergeReport = { irregular: [], warnings: [] };
  const output = join(job.outputFolder, "merged.pdf");
  let pageCount = 0;
  using merged = new Assembly(output);
  for (const [input, path] of job.inputs.entries()) {
    try {
      using pdf = new PdfReader(path);
      const source = readSource(pdf);
      // The rest are still read, so that one more call is enough however many are irregular.
      if (report.irregular.length > 0) continue;
      const { heading, stripMetadata = true } = inputs[input] ?? {};
      // XMP describes one input, and may claim a standard that the others do not meet.
      const kept = { heading, stripMetadata, withAttachments: true, withXmp: false };
      const { renamedScriptedFields } = merged.add({ source, pages: source.pages, ...kept });
      for (const warning of warningsFor(source, renamedScriptedFields)) report.warnings.push({ ...warning, input });
      pageCount += source.pages.length;
      job.progress((input + 1) / inputs.length);
    } catch (error) {
      if (!(error instanceof IrregularPdf)) throw error;
      report.irregular.push(input);
    }
  }
  if (report.irregular.length > 0) return report;
  merged.finish();
  await checkPageCount(job, output, pageCount);
  return report;
}
