import type { StepsTask, Watcher } from "../../app/runner";
import type { Catalog } from "../../catalog/catalog";
import type { DetectType } from "../../core/inspection";
import type { Scratch } from "../../system/scratch";
import type { Outcome } from "../files/report";
import type { Timing } from "./flags";
import type { Folders } from "./folders";
import type { Entry, Journal } from "./journal";

/** What is done with every file. */
export type Recipe = Pick<StepsTask, "steps" | "assets" | "preserveMetadata"> & { password?: string };

/** The engines of this machine, or a server. */
export type Converter = AsyncDisposable & {
  parallel: number;
  /** What the installed engines can do. A server tells only when it is given a job. */
  catalog?: Catalog;
  /** `folder` is for its working files. A server that already has this entry's job is not given it again. */
  run(entry: Entry, task: StepsTask, folder: string, watcher: Watcher): Promise<void>;
  /** Removes all that is kept for this entry elsewhere. It can be repeated. */
  release(entry: Entry, signal: AbortSignal): Promise<void>;
};

export type Watch = {
  folders: Folders;
  journal: Journal;
  recipe: Recipe;
  timing: Timing;
  catalog: Catalog;
  converter: Converter;
  detectType: DetectType;
  scratch: Scratch;
  report(outcome: Outcome): void;
  /** Aborts when the watcher is told to stop. No more work starts. */
  stopping: AbortSignal;
  /** Aborts a little later, and ends the work that is under way. */
  signal: AbortSignal;
};
