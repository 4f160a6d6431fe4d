import type { DetectType } from "../core/inspection";
import { restoreSecrets } from "../core/job-secrets";
import type { Job } from "../core/records";
import { removeTree } from "../system/scratch";
import type { WorkerContext } from "./context";
import { fetchInputs, scanFile } from "./inputs";
import { storeOutputs } from "./outputs";
import { throttleProgress } from "./reporting";
import { runSteps } from "./run-steps";

/**
 * Fetches, scans, runs the steps and stores the results. False if the job was cancelled or claimed again meanwhile.
 * `freeSlot` is called when the engines are done, and only storing is left.
 */
export async function attempt(
  context: WorkerContext,
  job: Job,
  controller: AbortController,
  freeSlot: () => void,
): Promise<boolean> {
  const { store, scratch, vault, log } = context;
  const { signal } = controller;
  const { steps, inputPasswords } = restoreSecrets(job, job.secrets === null ? {} : vault.open(job.secrets, job.id));
  const folder = scratch.create("job");
  const progress = throttleProgress((percent) => {
    store.attempts.report(job, "processing", percent).then(
      (isCurrent) => isCurrent || controller.abort(),
      // The next report, or the job's end, makes up for one that fails.
      () => undefined,
    );
  });
  try {
    const files = await fetchInputs(context, job, folder, signal);
    if (!files) return false;
    const detectType: DetectType = (source, mime, name) =>
      context.detectType(source, mime, name, { accountId: job.accountId });
    const runner = { ...context, detectType };
    const outcome = await runSteps(runner, {
      folder,
      inputs: files.inputs.map((input, position) => ({ ...input, password: inputPasswords[position] })),
      assets: files.assets,
      steps,
      outputName: job.outputName,
      preserveMetadata: job.preserveMetadata,
      isConversion: job.kind === "conversion",
      signal,
      progress: progress.update,
      scan: async (path, part, onStart) => void (await scanFile(context, job, path, signal, part, onStart)),
      isScanning: async () => (await context.scanner.signatures()) !== null,
    });
    freeSlot();
    return await storeOutputs(context, job, outcome, signal);
  } finally {
    progress.stop();
    await removeTree(folder).catch((error) => log.warn({ err: error, job: job.id }, "Could not remove a job's folder"));
  }
}
