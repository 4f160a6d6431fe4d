import type { Asset, LocalFile, RunContext } from "../catalog/engine";
import type { Step } from "../core/records";
import { quoted } from "../core/spelling";
import type { WarningCode } from "../core/warnings";
import type { StepRunner } from "./context";
import type { Fetcher } from "./fetcher";
import type { QueuedScan } from "./limits";
import type { WarningList } from "./reporting";

// What the runners of a step, a plan and a stage share.

/** A file in the scratch area, under a path that `localPath` chose. */
export type InputFile = { path: string; name: string; mime: string; password?: string };

export type Work = Pick<RunContext, "preserveMetadata" | "signal" | "progress" | "isScanning"> & {
  scan: QueuedScan;
  /** Holds all the working files. The caller removes it. */
  folder: string;
  inputs: readonly InputFile[];
  assets: readonly InputFile[];
  /** With their passwords. */
  steps: readonly Step[];
  outputName: string | null;
  /** A conversion has one file and one step, so its messages name neither. */
  isConversion: boolean;
};

/** A file on its way through the steps. */
export type PassingFile = LocalFile & {
  mime: string;
  /** What its name has gained since the input's stem, such as "-2". */
  suffix: string;
  /** The position of the job's input that it came from, or the first of them. */
  origin: number;
  /** Whether it holds parts of several inputs, so that no one of them can be blamed for it. */
  isMixed: boolean;
  /** Another result refers to it by its name. */
  keepsName?: true;
  /** It is the whole of what `merge` joined, and has only borrowed its name from the first input. */
  isMerged?: boolean;
  /** A size that an earlier step was asked for, and met. */
  maxMb?: number;
};

/** What a warning about the file starts with. */
export function subjectOf(file: Pick<PassingFile, "name" | "isMerged">): string {
  return file.isMerged ? "The merged file" : quoted(file.name);
}

/** One step of one job, while it runs. */
export type StepRun = {
  runner: StepRunner;
  work: Work;
  step: Step;
  index: number;
  /** How many of the next steps run in the same pass over each file. */
  joinedSteps: number;
  assets: readonly Asset[];
  warnings: Pick<WarningList, "add">;
  fetcher: Fetcher;
  /** The codes that this step has warned of, by the path of the file that it was given. */
  warnedCodes: Map<string, Set<WarningCode>>;
  /** The folders that this step has made. */
  folders: string[];
  /** How much this step has unpacked, by the position of the job's input that it came from. */
  unpackedBytes: Map<number, number>;
};

export type Report = (fraction: number) => void;

/** Reports the progress of one of `count` equal parts. */
export function partOf(report: Report, part: number, count: number): Report {
  return (fraction) => report((part + fraction) / count);
}

/** For `count` equal parts that may run at the same time. Each call of the result gives the report of one more part. */
export function sumOfParts(report: Report, count: number): () => Report {
  let sum = 0;
  return () => {
    let reached = 0;
    return (fraction) => {
      if (!(fraction > reached)) return;
      sum += fraction - reached;
      reached = fraction;
      report(Math.min(1, sum / count));
    };
  };
}
