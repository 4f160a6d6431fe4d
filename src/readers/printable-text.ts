import { ConvertdError } from "../core/errors";
import { decodeText } from "./decode-text";

/** The file to read, and where to report what was removed from it. */
type Reading = { input: string; warn(code: "input_repaired", message: string): void; allowBlank?: boolean };

/** Text with LF line ends, and without the control codes and terminal colours that no document can hold. */
export async function* printableText(job: Reading, encoding?: string, declared?: string): AsyncGenerator<string> {
  let afterReturn = false;
  let blank = true;
  let removed = 0;
  let length = 0;
  for await (const chunk of (await decodeText(job.input, encoding, declared)).chunks) {
    const lines: string = afterReturn ? chunk.replace(/^\n/, "") : chunk;
    afterReturn = chunk.endsWith("\r");
    // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
    const plain = lines.replace(/\r\n?|[\v\x85\u2028\u2029]/g, "\n").replace(/\x1b\[[\d;]*[mK]|\x1a$/g, "");
    const text = plain.replace(/(?![\t\n\f])[\p{Cc}\uFFFE\uFFFF]/gu, "");
    removed += plain.length - text.length;
    length += plain.length;
    blank &&= !/\S/.test(text);
    yield text;
  }
  if (removed > 8 && removed > length / 20) {
    throw new ConvertdError("corrupt_input", "The file holds binary data, not text. If it is text, set encoding.");
  }
  if (blank && !job.allowBlank) throw new ConvertdError("nothing_to_convert", "The file holds no text.");
  if (removed > 0) job.warn("input_repaired", `Control characters that cannot be printed were removed: ${removed}.`);
}
