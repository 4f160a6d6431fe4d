import type { Task } from "../../catalog/engine";
import type { EngineWarning } from "../../core/warnings";

/** What a plan is made from, beside the probe. */
export type MediaRequest = Pick<Task, "source" | "target" | "options" | "preserveMetadata"> & {
  threads: number;
};

/** One run of ffmpeg. Deciding it is pure; `transcode` runs it. */
export type Plan = {
  /** Before the input. The trim is not among them: `transcode` adds it. */
  inputOptions: string[];
  /** Between the input and the output's path: maps, codecs, filters, metadata and `-f`. */
  outputOptions: string[];
  /** The indexes of the input's audio and video streams that are read, whose lengths say how long the result must be. */
  used: number[];
  /** For a single picture, whose length says nothing. */
  still?: true;
  /** How many seconds of work one second of input may take, on top of the family's time limit. */
  patience: number;
  warnings: EngineWarning[];
};
