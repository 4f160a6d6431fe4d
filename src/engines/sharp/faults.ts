import { ConvertdError, errnoOf, messageOf } from "../../core/errors";

export function damaged(format: string, reason: string, cause?: string): ConvertdError {
  const message = `The ${format.toUpperCase()} file is damaged or cut off: ${reason}.`;
  return new ConvertdError("corrupt_input", message, { cause });
}

export function unsupported(format: string, reason: string, cause?: string): ConvertdError {
  const message = `This kind of ${format.toUpperCase()} file cannot be read: ${reason}.`;
  return new ConvertdError("unsupported_input", message, { cause });
}

const UNSUPPORTED =
  /not configured|not implemented|not supported|whole number of bytes|samples out of range|unsupported (tiff|sample)|not been built in|unsupported (codec|feature|JPEG)/i;

function whatIsUnsupported(text: string): string {
  if (/compression|codec|not configured|built in/i.test(text)) return "the server lacks its kind of compression";
  if (/sample|bytes|precision/i.test(text)) return "its pixels have an unusual depth";
  return "it uses a feature that the server lacks";
}

function whatIsDamaged(text: string): string {
  const line = /XML.*?\bline (\d+)/i.exec(text)?.[1];
  if (line) return `its XML has a mistake on line ${line}`;
  if (/premature end|truncated|end of (file|stream)|\bEOF\b|not enough data/i.test(text)) return "it ends too early";
  if (/header|unsupported image format/i.test(text)) return "its header cannot be read";
  return "its pixels cannot be read";
}

/**
 * libvips reports everything as a plain Error, so only the text tells a bad file from a full disk.
 * That text names the library's own parts, so it goes to the log and not into the message.
 */
export function explainFault(error: unknown, format: string): unknown {
  if (error instanceof ConvertdError) return error;
  const text = messageOf(error);
  if (/No space left/i.test(text)) return new ConvertdError("storage_unavailable", "The server's disk is full.");
  if (/File too large/i.test(text)) {
    return new ConvertdError("limit_exceeded", "The result is larger than the server's max_output_mb limit.");
  }
  const cause = text;
  if (!(error instanceof Error) || error.name !== "Error" || errnoOf(error) || /^Expected /.test(text)) {
    return new ConvertdError("engine_failed", "The image engine failed.", { cause });
  }
  if (/out of memory|too large for|pixel limit|security limit/i.test(text)) {
    const target = /too large for the (\w+) format/.exec(text)?.[1];
    const excess = /out of memory/i.test(text) ? "it needs too much memory" : "it has too many pixels";
    const reason = target ? `the ${target} format cannot hold its size` : excess;
    return new ConvertdError("limit_exceeded", `The image is too large to convert: ${reason}.`, { cause });
  }
  if (UNSUPPORTED.test(text)) return unsupported(format, whatIsUnsupported(text), cause);
  return damaged(format, whatIsDamaged(text), cause);
}
