import type { EngineContext } from "../../system/engine-context";
import type { CallInSandbox } from "../../system/own-workers";
import type { WarmPool } from "../../system/warm-pool";
import type { DocumentFunctions } from "./worker";

/** What the LibreOffice engine's operations work with. */
export type Kit = EngineContext & {
  office: WarmPool;
  runStep: CallInSandbox<DocumentFunctions>;
  maxMegapixels: number;
};
