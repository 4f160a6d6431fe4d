import type { ByteSource } from "../../../core/storage";
import type { Probe } from "../probe";
import { guessFlac, guessMp3 } from "./bare-sound";
import { guessIsoMedia } from "./iso-media";
import { probeWav } from "./wav";

export type Header = {
  /** All that a conversion uses of ffprobe's answer, for a file so plain that its header leaves no doubt. */
  probe?: Probe;
  /** What ffprobe will probably say. It is good only for a head start. */
  guess?: Probe;
};

/** By the name of the ffmpeg demuxer. */
const GUESSERS: Record<string, (file: ByteSource) => Promise<Probe | undefined>> = {
  mov: guessIsoMedia,
  flac: guessFlac,
  mp3: guessMp3,
};

/** Gives nothing for a file that is unusual or damaged: judging that is left to ffprobe. */
export async function readHeader(demuxer: string, file: ByteSource): Promise<Header> {
  return demuxer === "wav" ? { probe: await probeWav(file) } : { guess: await GUESSERS[demuxer]?.(file) };
}
