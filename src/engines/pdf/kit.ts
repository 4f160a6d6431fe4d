import type { EngineContext } from "../../system/engine-context";
import type { CallInSandbox } from "../../system/own-workers";
import type { PdfFunctions } from "./worker";

/** What the PDF engine's operations work with. */
export type Kit = EngineContext & { runStep: CallInSandbox<PdfFunctions>; maxMegapixels: number };
