import { answerRequests } from "../../system/answer-requests";
import type { WorkerEvent } from "../own-workers";
import { GLYPH_STEPS } from "./glyphs/steps";
import { OFFICE_STEPS } from "./office/steps";
import { PDF_STEPS } from "./pdf/steps";
import { SHEET_STEPS } from "./sheet/steps";
import type { StepJob, StepRequest } from "./steps";
import { TEXT_STEPS } from "./text/steps";

const STEPS = { ...GLYPH_STEPS, ...OFFICE_STEPS, ...PDF_STEPS, ...SHEET_STEPS, ...TEXT_STEPS };

export type Steps = typeof STEPS;

export function runDocumentWorker(): Promise<void> {
  return answerRequests<StepRequest, WorkerEvent>(({ name, args, ...files }, emit) => {
    const step = STEPS[name] as (job: StepJob, args: unknown) => Promise<unknown>;
    const progress = (progress: number): void => emit({ progress });
    return step({ ...files, progress, warn: (code, message) => emit({ warning: { code, message } }) }, args);
  });
}
