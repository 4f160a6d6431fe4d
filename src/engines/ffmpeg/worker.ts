import { statSync } from "node:fs";
import { fileSource } from "../../core/file-source";
import { serveFunctions, type WorkerJob } from "../../system/own-workers";
import { type ApeTag, findApeTag } from "./ape-tag";
import { endsEarly, uncountedWavBytes } from "./ending";
import { type Header, readHeader } from "./headers";
import { finishSubtitles, recodeSubtitles, scriptForBurning, tidySubtitles } from "./subtitles/worker";
import { readWrittenTracks, type WrittenTrack } from "./written-tracks";

// This runs in the sandbox, and reads an input's header, the parts of it that ffmpeg does not check, and the
// result's tracks.

/** These formats are bare frames with no container, so ffmpeg takes whatever follows the last frame for sound. */
const BARE_FRAME_DEMUXERS = ["mp3", "aac", "ac3"];

export type Outline = Header & { isCutOff: boolean; uncountedBytes: number; apeTag?: ApeTag };

async function readOutline({ input }: WorkerJob, { demuxer }: { demuxer: string }): Promise<Outline> {
  const source = fileSource(input, statSync(input).size);
  return {
    ...(await readHeader(demuxer, source)),
    isCutOff: await endsEarly(demuxer, source),
    uncountedBytes: demuxer === "wav" ? await uncountedWavBytes(source) : 0,
    apeTag: BARE_FRAME_DEMUXERS.includes(demuxer) ? await findApeTag(source) : undefined,
  };
}

function readTracks({ input }: WorkerJob, { format }: { format: string }): Promise<WrittenTrack[]> {
  return readWrittenTracks(format, fileSource(input, statSync(input).size));
}

const FUNCTIONS = { readOutline, readTracks, recodeSubtitles, tidySubtitles, finishSubtitles, scriptForBurning };

export type MediaFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
