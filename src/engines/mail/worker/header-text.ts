import { isUtf8 } from "node:buffer";
import { decodeWords } from "postal-mime";
import { decodeLabelled, isJis } from "./charset";

// The library believes every label in a header, and knows few charsets. So headers are decoded here as bodies are.

const ENCODED_WORD = /=\?([^?\s*]+)(?:\*[^?\s]*)?\?([BQ])\?([^?]*)\?=/gi;
const ADJACENT_WORDS = new RegExp(`${ENCODED_WORD.source}(?:\\s*${ENCODED_WORD.source})*`, "gi");

function bytesOfWord(method: string, text: string): Buffer {
  if (method.toUpperCase() === "B") return Buffer.from(text, "base64");
  const written = Buffer.from(text.replaceAll("_", " ")).toString("latin1");
  const unescaped = written.replace(/=\s*([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(unescaped, "latin1");
}

/** Words of one charset are decoded together, because some programs divide a character between two of them. */
async function decodeAdjacent(words: string, encoding: string | undefined): Promise<string> {
  const runs: { charset: string; pieces: Buffer[] }[] = [];
  for (const [, charset = "", method = "", text = ""] of words.matchAll(ENCODED_WORD)) {
    if (runs.at(-1)?.charset !== charset) runs.push({ charset, pieces: [] });
    runs.at(-1)?.pieces.push(bytesOfWord(method, text));
  }
  let decoded = "";
  for (const { charset, pieces } of runs) decoded += await decodeLabelled(Buffer.concat(pieces), [charset, encoding]);
  return decoded;
}

/** The value with its encoded words (RFC 2047) in UTF-8. They stay encoded, so a comma in a name divides no list. */
export async function withUtf8Words(value: string, encoding: string | undefined): Promise<string> {
  let result = "";
  let position = 0;
  for (const { 0: words, index } of value.matchAll(ADJACENT_WORDS)) {
    const text = await decodeAdjacent(words, encoding);
    result += `${value.slice(position, index)}=?utf-8?B?${Buffer.from(text).toString("base64")}?=`;
    position = index + words.length;
  }
  return result + value.slice(position);
}

export async function headerText(value: string, encoding: string | undefined): Promise<string> {
  return decodeWords(await withUtf8Words(value, encoding));
}

/** Older programs write headers in the body's charset, with nothing to mark it. */
export async function rawHeadersAsUtf8(headers: Buffer, labels: (string | undefined)[]): Promise<Buffer> {
  return isUtf8(headers) && !isJis(headers) ? headers : Buffer.from(await decodeLabelled(headers, labels));
}
