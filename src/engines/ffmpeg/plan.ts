import type { Task } from "../../catalog/engine";
import type { CONVERT_AUDIO, CONVERT_VIDEO } from "../../catalog/operations/ffmpeg";
import type { OptionsFor } from "../../catalog/operations/operation";
import type { EngineWarning } from "../../core/warnings";

export type AudioOptions = OptionsFor<typeof CONVERT_AUDIO>;
export type VideoOptions = OptionsFor<typeof CONVERT_VIDEO>;

/** A task of either operation, for the code that they share. */
export type MediaTask = Task<AudioOptions | VideoOptions>;

/** What a plan is made from, beside the probe. */
type Request<Options extends { to: string }> = Pick<Task<Options>, "source" | "options" | "preserveMetadata"> & {
  target: Options["to"];
};

export type AudioRequest = Request<AudioOptions>;

/** Only video says how many threads to use: each audio encoder has just one. */
export type VideoRequest = Request<VideoOptions> & { threads: number };

/** Some of ffmpeg's arguments, and the warnings for what they lose. */
export type PlanPart = { args: string[]; warnings: EngineWarning[] };

/** One run of ffmpeg. Deciding it is pure; `transcode` runs it. */
export type Plan = {
  /** These go before the input. The trim is not among them: `transcode` adds it. */
  inputOptions: string[];
  /** These go between the input and the output's path: maps, codecs, filters, metadata and `-f`. */
  outputOptions: string[];
  /** Set when the result is a single picture, so that the input's length does not matter. */
  still?: true;
  /** How many seconds of work one second of input may take, on top of the family's time limit. */
  timeoutPerSecond: number;
  warnings: EngineWarning[];
};
