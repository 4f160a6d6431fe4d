import { join } from "node:path";
import { assetFor, type LocalFile, type ProducedFile, type Run } from "../../../catalog/engine";
import { ENCRYPT_PDF, PDF_EDITS } from "../../../catalog/operations/pdf-edits";
import { assetsNamed } from "../../../catalog/options/spec";
import type { Stage } from "../../../catalog/plan";
import type { OptionValues } from "../../../core/records";
import { type PdfContext, type PdfEngineContext, runOnPdf } from "../context";
import { mustStripMetadata, openPdf } from "../open";
import type { WantedEdit } from "./worker";

/** Runs edits in one pass over the file. */
export async function editPdf(file: LocalFile, stages: readonly Stage[], context: PdfContext): Promise<ProducedFile[]> {
  const locks = stages.some(({ operation }) => operation.id === ENCRYPT_PDF.id);
  const pdf = await openPdf(file, context, locks ? "locked pdf" : "pdf");
  const input = [pdf.path];
  const edits: WantedEdit[] = [];
  for (const { operation, options } of stages) {
    const assets: WantedEdit["assets"] = [];
    for (const { name } of assetsNamed(operation.options, options)) {
      const { path, ...asset } = assetFor(operation, name, context);
      assets.push({ ...asset, position: input.length });
      input.push(path);
    }
    edits.push({ id: operation.id as WantedEdit["id"], options, assets });
    context.extendTimeout(pdf.pageCount * (operation.secondsPerPage ?? 0));
  }

  const output = join(context.workDir, "output.pdf");
  const pass = {
    edits,
    fileName: file.name,
    stripMetadata: mustStripMetadata(file, context),
    pageCount: pdf.pageCount,
    threads: context.threads(),
    maxMegapixels: context.maxMegapixels,
  };
  await context.inSandbox("editPdf", context, { input, output }, pass);
  return [{ path: output, format: "pdf" }];
}

type EditRuns = Record<WantedEdit["id"], Run<OptionValues>>;

/** Whichever edit comes first runs the pass, for itself and for the steps that have joined it. */
export function editRuns(engine: PdfEngineContext): EditRuns {
  const runs = PDF_EDITS.map((operation) => [
    operation.id,
    runOnPdf<OptionValues>(engine, (file, options, context) =>
      editPdf(file, [{ operation, options }, ...(context.joined ?? [])], context),
    ),
  ]);
  return Object.fromEntries(runs);
}
