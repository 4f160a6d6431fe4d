import { dirname, join } from "node:path";
import type { Command } from "commander";
import { openLocalReferenceFinder } from "../../app/local-detector";
import { asStepsTask, type Task, type TaskFile } from "../../app/runner";
import { type Catalog, fullCatalog } from "../../catalog/catalog";
import { FORMATS, formatOfMime } from "../../catalog/formats";
import { CHROMIUM_OPERATIONS } from "../../catalog/operations/chromium";
import { trace } from "../../catalog/plan";
import { ConvertdError } from "../../core/errors";
import type { Step } from "../../core/records";
import type { NamedFile, Page } from "../../inspect/references";
import type { ServerFlags } from "./flags";
import { detectorSettings, identity, mimeOfFile, openDetector } from "./inputs";

// A page is seldom one file. The pictures, style sheets and fonts that it names go with it, as assets.

type FindAssets = (page: Page) => Promise<TaskFile[]>;

/** Only the browser looks for assets, so none is read or uploaded for steps that never reach it. */
function reachesBrowser(catalog: Catalog, steps: readonly Step[], inputMime: string): boolean {
  let mime = inputMime;
  try {
    for (const step of steps) {
      const plan = catalog.plan(step, mime);
      if (plan.some(({ operation }) => CHROMIUM_OPERATIONS.some(({ id }) => id === operation.id))) return true;
      const { output } = trace(plan, formatOfMime(mime));
      if (output !== "html" && output !== "md") return false;
      mime = FORMATS[output].mime;
    }
  } catch (error) {
    // The task is checked again when it runs, and its fault is reported then.
    if (!(error instanceof ConvertdError)) throw error;
  }
  return false;
}

function pageOf(catalog: Catalog, task: Task, { path, mime }: TaskFile): Page | undefined {
  const syntax = formatOfMime(mime);
  if (syntax !== "html" && syntax !== "md") return undefined;
  const { steps } = asStepsTask(task);
  return reachesBrowser(catalog, steps, mime) ? { path, syntax, encoding: steps[0]?.encoding?.toString() } : undefined;
}

/** An asset that the user gave takes the place of a file of the same name that a page names. */
async function withAssets(task: Task, pages: Map<TaskFile, Page>, find: FindAssets): Promise<Task> {
  const found = new Map<string, TaskFile>();
  const inputs: TaskFile[] = [];
  for (const [position, input] of task.inputs.entries()) {
    const page = pages.get(input);
    const files = page ? await find(page) : [];
    const nameFor = (pageName: string, file: TaskFile): string => join(dirname(pageName), file.name);
    const clashes = files.some((file) => {
      const other = found.get(nameFor(input.name, file));
      return other && identity(other.path) !== identity(file.path);
    });
    // Two pages of one job may each have their own logo.png. The later one then moves to a folder of its own.
    const pageName = clashes ? join(`input-${position + 1}`, input.name) : input.name;
    for (const file of files) {
      const name = nameFor(pageName, file);
      found.set(name, name === file.name ? file : { ...file, name });
    }
    inputs.push({ ...input, name: pageName });
  }
  for (const asset of task.assets) found.set(asset.name, asset);
  const assets = [...found.values()];
  return task.kind === "steps" ? { ...task, inputs, assets } : { ...task, assets };
}

/** Gives each job the files that its pages name. */
export async function withPageAssets<Job extends { task: Task }>(
  jobs: Job[],
  command: Command,
  flags: ServerFlags,
  signal: AbortSignal,
): Promise<Job[]> {
  const pages = new Map<TaskFile, Page>();
  const catalog = fullCatalog();
  for (const { task } of jobs) {
    for (const input of task.inputs) {
      const page = pageOf(catalog, task, input);
      if (page) pages.set(input, page);
    }
  }
  if (pages.size === 0) return jobs;

  await using finder = await openLocalReferenceFinder(detectorSettings(command, flags));
  await using detector = openDetector(command, flags);
  // Pages that share a file share its record, so that it is uploaded once.
  const known = new Map<string, TaskFile | undefined>();

  /** A file that cannot be used is left out, and the conversion warns that the page lacks it. */
  async function assetOf(file: NamedFile): Promise<TaskFile | undefined> {
    const key = `${file.path}\0${file.name}`;
    if (!known.has(key)) {
      const mime = await mimeOfFile(detector.detectType, file.path, !flags.server).catch(() => undefined);
      known.set(key, mime === undefined ? undefined : { ...file, mime });
    }
    return known.get(key);
  }

  async function find(page: Page): Promise<TaskFile[]> {
    const assets: (TaskFile | undefined)[] = [];
    for (const file of await finder.filesNamedBy(page, signal)) assets.push(await assetOf(file));
    return assets.filter((asset) => asset !== undefined);
  }

  const result: Job[] = [];
  for (const job of jobs) result.push({ ...job, task: await withAssets(job.task, pages, find) });
  return result;
}
