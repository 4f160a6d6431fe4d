import { isUtf8 } from "node:buffer";
import { nameDecoder } from "../../../catalog/name-encodings";
import { quoted } from "../../../core/spelling";
import { latinFaults, scriptScores } from "../../../readers/legacy-encoding";
import { type NameReader, utf8 } from "../entry";
import type { Job, Source } from "../job";

// An old archive does not say how its names are encoded. One name tells little, so all are judged together.

type Guess = { encoding: string; isSure: boolean };

const SAMPLE_BYTES = 16_384;

/** The likeliest come first. Windows writes a zip's names in a DOS code page. */
const ZIP_LATIN = ["cp437", "cp850", "cp1252", "cp852", "cp1250"];
const TAR_LATIN = ["cp1252", "cp1250", "cp850", "cp852"];
const TWO_BYTE_ENCODINGS = ["gb18030", "big5", "euc-kr", "euc-jp"];
const CENTRAL_EUROPEAN = ["cp852", "cp1250"];

const LEAST_SCRIPT_SCORE = 0.55;
/** A script is certain if it leads the next by this much, over at least this many bytes of distinct names. */
const SURE_LEAD = 0.1;
const SURE_BYTES = 16;

/** Collects the distinct parts of paths that are not UTF-8, so that a folder's name counts once. */
export class NameSample {
  private readonly parts = new Set<string>();
  private size = 0;

  get isFull(): boolean {
    return this.size >= SAMPLE_BYTES;
  }

  add(name: Uint8Array): void {
    if (this.isFull || isUtf8(name)) return;
    for (const part of Buffer.from(name).toString("latin1", 0, SAMPLE_BYTES).split("/")) {
      if (this.parts.has(part) || !/[\x80-\xff]/.test(part)) continue;
      this.parts.add(part);
      this.size += part.length;
    }
  }

  /** One part on each line. */
  bytes(): Buffer {
    return Buffer.from([...this.parts].join("\n"), "latin1");
  }
}

function decoderOf(encoding: string): NameReader {
  return nameDecoder(encoding) ?? utf8;
}

function guessLatin(sample: Buffer, encodings: string[]): Guess & { faults: number } {
  const readings = encodings.map((encoding) => {
    const text = decoderOf(encoding)(sample);
    const region = CENTRAL_EUROPEAN.includes(encoding) ? "central" : "western";
    const faults = text.split("\n").reduce((sum, name) => sum + latinFaults(name, region), 0);
    return { encoding, text, faults };
  });
  const best = readings.reduce((least, reading) => (reading.faults < least.faults ? reading : least));
  const hasRival = readings.some(({ text, faults }) => faults === best.faults && text !== best.text);
  return { encoding: best.encoding, faults: best.faults, isSure: best.faults === 0 && !hasRival };
}

function guessEncoding(sample: Buffer, latinEncodings: string[]): Guess {
  const latin = guessLatin(sample, latinEncodings);
  const [best, next] = scriptScores(sample);
  if (!best || best.score <= LEAST_SCRIPT_SCORE) return latin;
  if (latin.faults === 0) return { encoding: latin.encoding, isSure: false };
  const isLongEnough = sample.filter((byte) => byte >= 0x80).length >= SURE_BYTES;
  return { encoding: best.encoding, isSure: isLongEnough && best.score - (next?.score ?? 0) >= SURE_LEAD };
}

/** Without `name_encoding`, a name is UTF-8 if it is valid as that, and otherwise in the sample's likeliest encoding. */
export function nameReaderFor(job: Job, source: Source, sample = new NameSample()): NameReader {
  if (source.nameEncoding !== undefined) return decoderOf(source.nameEncoding);
  const bytes = sample.bytes();
  if (bytes.length === 0) return utf8OrElse(decoderOf(source.format === "zip" ? "cp437" : "cp1252"));
  const { encoding, isSure } = guessEncoding(bytes, source.format === "zip" ? ZIP_LATIN : TAR_LATIN);
  const decode = decoderOf(encoding);
  if (!isSure) {
    const example = quoted(decode(bytes).split("\n")[0] ?? "");
    const guess = `The archive does not say how its names are encoded. They were read as ${encoding}, as in ${example}.`;
    job.warn("name_encoding_guessed", `${guess} If that is wrong, set name_encoding.`);
  }
  if (!TWO_BYTE_ENCODINGS.includes(encoding)) return utf8OrElse(decode);
  return (name) => (isUtf8(name) && !isUtf8ByChance(utf8(name)) ? utf8(name) : decode(name));
}

/** A few Chinese or Korean characters can also be valid UTF-8, which then reads as stray letters outside any word. */
function isUtf8ByChance(name: string): boolean {
  return (
    !/[\u0800-\uffff]|[\u0080-\u07ff]{4}|[a-z][\u0080-\u07ff]|[\u0080-\u07ff][a-z]/i.test(name) &&
    /[\u0080-\u07ff]/.test(name)
  );
}

function utf8OrElse(decode: NameReader): NameReader {
  return (bytes) => (isUtf8(bytes) ? utf8(bytes) : decode(bytes));
}
