import type { FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import type { EngineWarning } from "../../core/warnings";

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

/** Reads the log of a run that exited 0. Throws if the input was damaged, and warns if it was only flawed. */
export function checkLog(source: FormatId, log: string): EngineWarning[] {
  if (STOPS_INSIDE[source]?.test(log)) throw cutOff(source);
  const badFrames = log.match(BAD_FRAME)?.length ?? 0;
  // A broadcast starts wherever the recorder did, and loses packets as a matter of course.
  // Mp3 files joined end to end have a tag at every seam.
  const expectsBadFrames = source === "ts" || (source === "mp3" && log.includes("concatenated file detected"));
  if (LOST_STRUCTURE.test(log) || (badFrames > BAD_FRAMES_TOLERATED && !expectsBadFrames)) {
    throw new ConvertdError("corrupt_input", `This ${source} file is damaged: parts of it cannot be decoded.`, {
      cause: log,
    });
  }
  // In a wav that states no length, the last read is always short.
  const isFlawed = log.includes("File ended prematurely") || (source !== "wav" && log.includes("corrupt input packet"));
  if (badFrames === 0 && !isFlawed) return [];
  return [
    { code: "input_repaired", message: "A few frames of the input are damaged or incomplete, and were passed over." },
  ];
}

/** Explains a run that did not exit 0. */
export function explainFailure(source: FormatId, log: string): ConvertdError {
  const details = { cause: log };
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
  const reason = /\[(?:error|fatal)\] (.+)/.exec(log)?.[1] ?? "it gave no reason";
  return new ConvertdError("engine_failed", `ffmpeg failed: ${reason}`, details);
}
