import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { encodingNamed } from "../catalog/options/text";
import { ConvertdError } from "../core/errors";
import { legacyEncoding } from "./legacy-encoding";

export type DecodedText = { encoding: string; chunks: AsyncIterable<string> };

/** Without bytes, it ends the text. Throws on bytes that the encoding does not allow. */
type Decode = (bytes?: Buffer) => string;

const SAMPLE_BYTES = 65_536;

/** UTF-32LE's mark starts with UTF-16LE's, so it comes first. */
const MARKS = {
  "utf-32le": "fffe0000",
  "utf-32be": "0000feff",
  "utf-8": "efbbbf",
  "utf-16le": "fffe",
  "utf-16be": "feff",
};

function utf32Decoder(littleEndian: boolean): Decode {
  let rest: Buffer = Buffer.alloc(0);
  return (bytes) => {
    if (!bytes && rest.length > 0) throw new RangeError("The last character is cut.");
    const all = bytes ? Buffer.concat([rest, bytes]) : rest;
    let text = "";
    let at = 0;
    for (; at + 4 <= all.length; at += 4) {
      text += String.fromCodePoint(littleEndian ? all.readUInt32LE(at) : all.readUInt32BE(at));
    }
    rest = all.subarray(at);
    return text;
  };
}

function decoderFor(encoding: string): Decode {
  if (encoding.startsWith("utf-32")) return utf32Decoder(encoding === "utf-32le");
  const decoder = new TextDecoder(encoding as Bun.Encoding, { fatal: true, ignoreBOM: true });
  return (bytes) => (bytes ? decoder.decode(bytes, { stream: true }) : decoder.decode());
}

async function* decodedChunks(path: string, encoding: string): AsyncGenerator<string> {
  const decode = decoderFor(encoding);
  let started = false;
  function next(bytes?: Buffer): string {
    try {
      const text = started ? decode(bytes) : decode(bytes).replace(/^\uFEFF/, "");
      started = true;
      return text;
    } catch {
      const advice = "Set the encoding option to the one that it was saved in.";
      throw new ConvertdError("corrupt_input", `The file holds bytes that are not valid ${encoding}. ${advice}`);
    }
  }
  for await (const bytes of createReadStream(path)) {
    const text = next(bytes);
    if (text) yield text;
  }
  const last = next();
  if (last) yield last;
}

async function decodesAs(path: string, encoding: string): Promise<boolean> {
  try {
    for await (const _ of decodedChunks(path, encoding));
    return true;
  } catch (error) {
    if (error instanceof ConvertdError) return false;
    throw error;
  }
}

/** The upper bytes of spaces, digits and most alphabets are control codes, which other encodings hardly use. */
function wideEncoding(head: Buffer): string | undefined {
  const share = (first: number, step: number, test: (byte: number) => boolean): number => {
    let count = 0;
    for (let at = first; at < head.length; at += step) if (test(head[at] ?? 0)) count++;
    return (count * step) / head.length;
  };
  const zeros = (first: number): number => share(first, 4, (byte) => byte === 0);
  const planes = (first: number): number => share(first, 4, (byte) => byte <= 0x10);
  if (zeros(3) === 1 && planes(2) === 1) return "utf-32le";
  if (zeros(0) === 1 && planes(1) === 1) return "utf-32be";
  const even = share(0, 2, (byte) => byte < 7);
  const odd = share(1, 2, (byte) => byte < 7);
  if (Math.max(even, odd) < 0.1 || Math.max(even, odd) < 2 * Math.min(even, odd)) return undefined;
  return odd > even ? "utf-16le" : "utf-16be";
}

/** The lines that are not plain ASCII, from anywhere in the file. */
async function tellingLines(path: string): Promise<Buffer[]> {
  const lines: Buffer[] = [];
  let size = 0;
  let rest = "";
  const keep = (line: string): void => {
    if (!/[\x80-\xff]/.test(line)) return;
    lines.push(Buffer.from(`${line}\n`, "latin1"));
    size += line.length;
  };
  for await (const chunk of createReadStream(path, "latin1")) {
    const parts = `${rest}${chunk}`.split(/[\r\n]/);
    rest = parts.pop() ?? "";
    if (rest.length > SAMPLE_BYTES) {
      parts.push(rest);
      rest = "";
    }
    parts.forEach(keep);
    if (size > SAMPLE_BYTES) return lines;
  }
  keep(rest);
  return lines;
}

async function detect(path: string, head: Buffer, declared?: string): Promise<string> {
  const wide = wideEncoding(head);
  if (wide) return wide;
  if (head.includes("\x1b$B") && (await decodesAs(path, "iso-2022-jp"))) return "iso-2022-jp";
  if (await decodesAs(path, "utf-8")) return "utf-8";
  const lines = await tellingLines(path);
  const unicode = lines.filter(
    (line) => isUtf8(line) || /(?:[\xc2-\xc3][\x80-\xbf][ -~]+){2}/.test(line.toString("latin1")),
  );
  // Damaged UTF-8: reading it as anything else would garble every accent without a word.
  if (unicode.length > 0 && unicode.length * 2 >= lines.length) return "utf-8";
  // Templates claim Latin-1 whatever they hold, and detection prefers it anyway.
  const believable = declared && !declared.startsWith("utf-") && declared !== "windows-1252";
  if (believable && (await decodesAs(path, declared))) return declared;
  return legacyEncoding(Buffer.concat(lines));
}

/**
 * Streams a text file without its byte order mark. The mark outranks `encoding`, which outranks detection.
 * `declared` is what the file says of itself, and counts only if the bytes agree.
 */
export async function decodeText(path: string, encoding?: string, declared?: string): Promise<DecodedText> {
  const head = Buffer.from(await Bun.file(path).slice(0, SAMPLE_BYTES).arrayBuffer());
  const stated = encoding === undefined ? undefined : encodingNamed(encoding);
  if (encoding !== undefined && !stated) throw new ConvertdError("invalid_value", "This encoding is not known.");
  const marked = Object.entries(MARKS).find(([, mark]) => head.toString("hex", 0, 4).startsWith(mark))?.[0];
  const chosen = marked ?? stated ?? (await detect(path, head, declared && encodingNamed(declared)));
  return { encoding: chosen, chunks: decodedChunks(path, chosen) };
}

/** Whether some character of a text file matches. A file that cannot be decoded holds something, and so counts. */
export async function holdsText(path: string, character: RegExp): Promise<boolean> {
  try {
    for await (const chunk of (await decodeText(path)).chunks) if (character.test(chunk)) return true;
    return false;
  } catch (error) {
    if (error instanceof ConvertdError) return true;
    throw error;
  }
}
