import { MB, roundedUpMb } from "../core/units";
import { producedSize } from "../system/scratch";
import { type PassingFile, type StepRun, subjectOf } from "./step-run";

/**
 * Warns once of each file that met its `max_mb`, and that later steps have made larger again.
 * A compress step that is still to come may yet undo that.
 */
export function checkSizeGoals(run: StepRun, files: readonly PassingFile[]): PassingFile[] {
  if (run.work.steps.slice(run.index + 1).some(({ op }) => op === "compress")) return [...files];
  return files.map((file) => {
    const size = file.maxMb === undefined ? 0 : producedSize(file.path);
    if (file.maxMb === undefined || size <= file.maxMb * MB) return file;
    const cause = `It is ${roundedUpMb(size)} MB. It met max_mb of ${file.maxMb}, but the steps after compress added to it.`;
    const message = `${subjectOf(file)}: ${cause} Put compress after them, or lower max_mb.`;
    run.warnings.add({ code: "size_not_reached", message });
    return { ...file, maxMb: undefined };
  });
}
