import { FORMATS } from "../catalog/formats";
import { type Plan, type Stage, withFixedOptions } from "../catalog/plan";
import { findRoute } from "../catalog/routes";
import { ConvertdError, type ErrorCode, hasCode } from "../core/errors";
import { quoted } from "../core/spelling";
import { runStage } from "./run-stage";
import { type PassingFile, partOf, type Report, type StepRun } from "./step-run";

/** How far the attachments of mails within mails are followed. */
const MAX_DEPTH = 5;
/** For one input, with the mails within it. Each attachment costs a conversion. */
const MAX_APPENDED = 100;

/** What one attachment can be blamed for. Anything else, such as malware or a full disk, fails the job. */
const FAULTS_OF_ATTACHMENT: readonly ErrorCode[] = [
  "unsupported_target",
  "unsupported_input",
  "password_required",
  "wrong_password",
  "corrupt_input",
  "nothing_to_convert",
  "unsafe_input",
  "limit_exceeded",
  "timeout",
  "engine_failed",
];

/** Where a file lies within an input. */
type Nesting = {
  /** The input, and then each attachment that was opened on the way to the file. */
  parents: readonly PassingFile[];
  /** Shared by everything within the input. */
  converted: { count: number };
};

/** Names the attachment in a warning, or throws the error if the job cannot go on. */
function leaveOut(run: StepRun, attachment: PassingFile, { parents }: Nesting, error: unknown): void {
  run.work.signal.throwIfAborted();
  if (!hasCode(error, ...FAULTS_OF_ATTACHMENT)) throw error;
  const named = run.work.isConversion ? parents.slice(1) : parents;
  const where = named.map(({ name }) => `${quoted(name)}: `).join("");
  // There is no way to give an attachment's password, so the usual advice would mislead.
  const reason = error.code === "password_required" ? "It is locked with a password." : error.message;
  const message = `${where}The attachment ${quoted(attachment.name)} was not appended. ${reason}`;
  run.warnings.add({ code: "attachment_not_appended", message });
}

function planForAttachment(run: StepRun, { format }: PassingFile, { parents, converted }: Nesting): Plan {
  const route = findRoute(format, "pdf");
  if (!route) throw new ConvertdError("unsupported_input", "A file of its type cannot be converted to PDF.");
  if (parents.length > MAX_DEPTH) {
    throw new ConvertdError("limit_exceeded", `It lies more than ${MAX_DEPTH} mails deep.`);
  }
  if (++converted.count > MAX_APPENDED) {
    throw new ConvertdError("limit_exceeded", `At most ${MAX_APPENDED} attachments are appended to one mail.`);
  }
  const isMail = route.options.some(({ key }) => key === "attachments");
  const step = { op: "convert", to: "pdf", ...(isMail && { attachments: "append" }) };
  // A mail must not tell its sender that it was opened, and neither may a page that is attached to it.
  return withFixedOptions(run.runner.engines.catalog.plan(step, FORMATS[route.source].mime), { offline: true });
}

/** Takes each attachment along its own route. The PDFs keep the attachments' names. */
async function convertAttachments(
  run: StepRun,
  attachments: readonly PassingFile[],
  nesting: Nesting,
  progress: Report,
): Promise<PassingFile[]> {
  const withoutAssets = { ...run, assets: [] };
  const converted: PassingFile[] = [];
  for (const [at, attachment] of attachments.entries()) {
    try {
      const plan = planForAttachment(run, attachment, nesting);
      const deeper = { ...nesting, parents: [...nesting.parents, attachment] };
      const made = await followPlan(withoutAssets, plan, attachment, deeper, partOf(progress, at, attachments.length));
      converted.push(...made.map((pdf) => ({ ...pdf, name: attachment.name, isAttachment: true as const })));
    } catch (error) {
      leaveOut(run, attachment, nesting, error);
    }
  }
  return converted;
}

/** Runs a stage that takes attachments, after the files that were made of `file`. Without any, it is skipped. */
async function runWithAttachments(
  run: StepRun,
  stage: Stage,
  { file, made, attachments }: { file: PassingFile; made: PassingFile[]; attachments: PassingFile[] },
  nesting: Nesting,
  progress: Report,
): Promise<PassingFile[]> {
  const wantsPdfs = stage.operation.takesAttachments === "as PDFs";
  let taken = wantsPdfs ? await convertAttachments(run, attachments, nesting, partOf(progress, 0, 2)) : attachments;
  while (taken.length > 0) {
    try {
      return await runStage(run, stage, [...made, ...taken], file, file, partOf(progress, 1, 2));
    } catch (error) {
      const blamed = taken.find(({ path }) => error instanceof ConvertdError && path === error.details.path);
      if (!blamed) throw error;
      leaveOut(run, blamed, nesting, error);
      taken = taken.filter((other) => other !== blamed);
    }
  }
  return made;
}

async function followPlan(
  run: StepRun,
  plan: Plan,
  file: PassingFile,
  nesting: Nesting,
  progress: Report,
): Promise<PassingFile[]> {
  let files = [file];
  const attachments: PassingFile[] = [];
  for (const [position, stage] of plan.entries()) {
    const stageProgress = partOf(progress, position, plan.length);
    if (stage.operation.isShortcut) {
      const results = await runStage(run, stage, files, file, file, stageProgress);
      if (results.length > 0) return results;
      continue;
    }
    if (stage.operation.takesAttachments) {
      const parts = { file, made: files, attachments: attachments.splice(0) };
      files = await runWithAttachments(run, stage, parts, nesting, stageProgress);
      continue;
    }
    if (stage.operation.takesSource) files.push(file);
    const batches = stage.operation.gathers ? [files] : files.map((each) => [each]);
    files = [];
    for (const [at, batch] of batches.entries()) {
      const made = await runStage(run, stage, batch, file, file, partOf(stageProgress, at, batches.length));
      for (const result of made) (result.isAttachment ? attachments : files).push(result);
    }
  }
  return files;
}

/**
 * Takes one file through a plan. An operation that gathers takes what the one before it made of this file.
 * Attachments that a stage brings out wait for the stage that takes them.
 */
export function runPlan(run: StepRun, plan: Plan, file: PassingFile, progress: Report): Promise<PassingFile[]> {
  const password = file.password ?? run.step.input_password?.toString();
  return followPlan(run, plan, { ...file, password }, { parents: [file], converted: { count: 0 } }, progress);
}
