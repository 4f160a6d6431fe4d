import type { Task } from "../../catalog/engine";
import type { CONVERT_AUDIO, CONVERT_VIDEO } from "../../catalog/operations/ffmpeg";
import type { OptionsFor } from "../../catalog/operations/operation";
import type { EngineWarning } from "../../core/warnings";
import type { Fonts } from "../../system/fonts";
import type { Stream } from "./probe";

export type AudioOptions = OptionsFor<typeof CONVERT_AUDIO>;
export type VideoOptions = OptionsFor<typeof CONVERT_VIDEO>;

/** A task of either operation, for the code that they share. */
export type MediaTask = Task<AudioOptions | VideoOptions>;

/** What a plan is made from, beside the probe. */
type Request<Options extends { to: string }> = Pick<Task<Options>, "source" | "options" | "preserveMetadata"> & {
  target: Options["to"];
};

export type AudioRequest = Request<AudioOptions>;

/** Subtitles that are ready to be drawn into the picture. `stream` is the source's track that they come from. */
export type Burning = { filter: string; fonts: Fonts; stream?: Stream };

export type VideoRequest = Request<VideoOptions> & {
  /** Only video says how many threads to use: each audio encoder has just one. */
  threads: number;
  burning?: Burning;
  /** The most that a sound track may take, in kbit/s, so that the result meets `max_mb`. */
  soundKilobits?: number;
};

/** Some of ffmpeg's arguments, and the warnings for what they lose. */
export type PlanPart = { args: string[]; warnings: EngineWarning[] };

/** One run of ffmpeg. Deciding it is pure; `transcode` runs it. */
export type Plan = {
  /** These go before the input. The trim is not among them: `transcode` adds it. */
  inputOptions: string[];
  /** These go between the input and the output's path: maps, codecs, filters, metadata and `-f`. */
  outputOptions: string[];
  /** The source's picture and sound that the result must hold. Without them, the result is not measured. */
  tracks?: Stream[];
  /** Set when a stream is copied. These make a second output, which decodes it to find damage and keeps nothing. */
  copyCheck?: string[];
  /** A further output that keeps nothing, and is there only so that ffmpeg counts time from the picture's start. */
  clockOutput?: string[];
  /** Seconds of padding that the filters take from the start. Reading goes on for as long after `trim_end`. */
  skipSeconds?: number;
  /** Set when text is drawn. */
  fonts?: Fonts;
  /** Set when the result is a single picture, so that the input's length does not matter. */
  still?: true;
  /** How many seconds of work one second of input may take, on top of the family's time limit. */
  timeoutPerSecond: number;
  warnings: EngineWarning[];
};
