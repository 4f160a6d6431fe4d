import { ConvertdError, errnoOf, messageOf } from "../../core/errors";

export function damaged(format: string, reason: string): ConvertdError {
  return new ConvertdError("corrupt_input", `The ${format.toUpperCase()} file is damaged or cut off: ${reason}.`);
}

export function unsupported(format: string, reason: string): ConvertdError {
  return new ConvertdError("unsupported_input", `This kind of ${format.toUpperCase()} file cannot be read: ${reason}.`);
}

/** libvips reports everything as a plain Error, so only the text tells a bad file from a full disk. */
export function explainFault(error: unknown, format: string): unknown {
  if (error instanceof ConvertdError) return error;
  const text = messageOf(error);
  if (/No space left/i.test(text)) return new ConvertdError("storage_unavailable", "The server's disk is full.");
  if (/File too large/i.test(text)) {
    return new ConvertdError("limit_exceeded", "The result is larger than the server's max_output_mb limit.");
  }
  const reason = (text.split("\n").find((line) => line.trim()) ?? "")
    .replace(/(^|[\s"'(])\/[^\s"':]+/g, "$1the file")
    .replace(/[.:\s]+$/, "")
    .slice(0, 200);
  if (!(error instanceof Error) || error.name !== "Error" || errnoOf(error) || /^Expected /.test(text)) {
    return new ConvertdError("engine_failed", `The image engine failed: ${reason}.`);
  }
  if (/out of memory|too large for|pixel limit|security limit/i.test(text)) {
    return new ConvertdError("limit_exceeded", `The image is too large to convert: ${reason}.`);
  }
  if (
    /not configured|not implemented|not supported|whole number of bytes|samples out of range|unsupported (tiff|sample)|not been built in|unsupported (codec|feature|JPEG)/i.test(
      text,
    )
  ) {
    return unsupported(format, reason);
  }
  return damaged(format, reason);
}
