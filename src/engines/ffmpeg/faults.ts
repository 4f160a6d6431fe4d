import type { FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import type { EngineWarning } from "../../core/warnings";
import { gapSeconds, isBareFrames } from "./audio/timing";
import { wasSetUpAgain } from "./video/shape-changes";

export function cutOff(source: FormatId): ConvertdError {
  return new ConvertdError("corrupt_input", `This ${source} file is cut off: it ends in the middle of its data.`);
}

/** How the formats that state no length show that they stop inside a frame. */
const STOPS_INSIDE: Partial<Record<FormatId, RegExp>> = {
  aac: /Packet corrupt/,
  ac3: /incomplete frame/,
};

const LOST_STRUCTURE = /partial file|invalid as first byte of an EBML number|exceeds containing master element/;
const BAD_FRAME =
  /Error while decoding stream|Error submitting packet to decoder|Decoding error|corrupt decoded frame/g;

/** A stray frame at a splice, or a tag that a decoder trips over, is in many sound files. */
const BAD_FRAMES_TOLERATED = 2;

/** Decoders of pictures hide most damage, and only mention it. */
const CONCEALED = /error while decoding MB|Invalid NAL unit size|Error at MB|ac-tex damaged|concealing \d+ DC/;

/** In these, time can go missing only with a part of the file. In a video, the sound may just pause. */
const GAPLESS_SOURCES: FormatId[] = ["ogg", "opus", "flac"];

const repaired = (message: string): EngineWarning[] => [{ code: "input_repaired", message }];

export const countBadFrames = (log: string): number => log.match(BAD_FRAME)?.length ?? 0;

/** Reads the log of a run that exited 0. Throws if the input was damaged, and warns if it was only flawed. */
export function checkLog(source: FormatId, log: string, { copiesVideo }: { copiesVideo: boolean }): EngineWarning[] {
  if (STOPS_INSIDE[source]?.test(log)) throw cutOff(source);
  const badFrames = countBadFrames(log);
  // A broadcast starts wherever the recorder did, and loses packets as a matter of course.
  // Mp3 files joined end to end have a tag at every seam. A copy plays no worse than its source.
  const expectsBadFrames =
    copiesVideo || source === "ts" || (["mp3", "mp2"].includes(source) && log.includes("concatenated file detected"));
  if (LOST_STRUCTURE.test(log) || (badFrames > BAD_FRAMES_TOLERATED && !expectsBadFrames)) {
    throw new ConvertdError("corrupt_input", `This ${source} file is damaged: parts of it cannot be decoded.`, {
      cause: log,
    });
  }
  if (copiesVideo && (badFrames > 0 || CONCEALED.test(log))) {
    return repaired("Some frames of the input are damaged. The picture was copied as it is, with any damage.");
  }
  const gap = gapSeconds(log);
  if (GAPLESS_SOURCES.includes(source) && gap > 0) {
    return repaired(`About ${gap.toFixed(2)} s of the input's sound are damaged or missing, and became silence.`);
  }
  // What fails to decode before the first frame or after the last leaves no gap. It is a tag or padding, not sound.
  const lostFrames = isBareFrames(source) && gap === 0 && badFrames <= BAD_FRAMES_TOLERATED ? 0 : badFrames;
  // In a wav that states no length, the last read is always short.
  const isFlawed =
    /File ended prematurely|CRC mismatch!/.test(log) ||
    CONCEALED.test(log) ||
    (source !== "wav" && log.includes("corrupt input packet"));
  if (lostFrames === 0 && !isFlawed) return [];
  return repaired("A few frames of the input are damaged or incomplete, and were passed over.");
}

/** Explains a run that did not exit 0. */
export function explainFailure(source: FormatId, log: string): ConvertdError {
  const details = { cause: log };
  const filter = /No such filter: '(\w+)'/.exec(log)?.[1];
  if (filter) {
    const message = `This conversion needs the ${filter} filter, which this server's ffmpeg was built without.`;
    return new ConvertdError("unsupported_input", message, details);
  }
  if (/libvorbis.*encoder setup failed/.test(log)) {
    const message =
      "bitrate must be one that ogg holds with these channels and this sample rate. For stereo at 44100 Hz, that is 45 to 500.";
    return new ConvertdError("invalid_value", message, { ...details, field: "bitrate" });
  }
  if (/Decoder \(codec .*\) not found|no decoder found|Not yet implemented|is not implemented/i.test(log)) {
    return new ConvertdError(
      "unsupported_input",
      `This server's ffmpeg cannot decode this ${source} file's codec.`,
      details,
    );
  }
  if (
    /Invalid data found|Could not find codec parameters|Cannot determine format|Error while decoding|error rate/i.test(
      log,
    )
  ) {
    return new ConvertdError("corrupt_input", `This ${source} file is damaged, and cannot be decoded.`, details);
  }
  // The filters that make a GIF's palette do not survive being set up again.
  if (log.includes("Internal bug") && wasSetUpAgain(log)) {
    const message =
      "This video's picture changes size midway, which this conversion cannot follow. Convert it to mp4 with a width first.";
    return new ConvertdError("unsupported_input", message, details);
  }
  return new ConvertdError("engine_failed", `ffmpeg failed on this ${source} file.`, details);
}
