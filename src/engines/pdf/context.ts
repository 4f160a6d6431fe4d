import type { LocalFile, ProducedFile, Run, RunContext } from "../../catalog/engine";
import type { EngineContext } from "../../system/engine-context";
import type { CallInSandbox } from "../../system/own-workers";
import type { PdfFunctions } from "./worker";

// The files in this folder run in the server, and read no PDF. Those in worker/ run in the sandbox.

/** What the PDF engine's operations work with. */
export type PdfEngineContext = EngineContext & {
  /** Calls a function that worker/index.ts lists. The worker starts qpdf and poppler inside its own sandbox. */
  inSandbox: CallInSandbox<PdfFunctions>;
  maxMegapixels: number;
};

/** One run of one operation. */
export type PdfContext = PdfEngineContext & RunContext;

/** Makes a `Run` of a function that takes one PDF. */
export function runOnPdf<Options>(
  engine: PdfEngineContext,
  work: (file: LocalFile, options: Options, context: PdfContext) => Promise<ProducedFile[]>,
): Run<Options> {
  return ([file], options, context) => {
    if (!file) throw new Error("The operation needs an input.");
    return work(file, options, { ...engine, ...context });
  };
}
