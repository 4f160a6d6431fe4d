import type { ByteSource } from "../../../core/storage";
import { contentOf, named, type Part, partsOf, riffChunk, whole } from "../container-parts";
import { bytesAt } from "../ending";
import type { Probe, Stream } from "../probe";

/** These add nothing but tags. Others may hold chapters, a cover or a second stream. */
const PLAIN_CHUNKS = ["fmt ", "data", "fact", "INFO", "bext", "iXML", "PEAK", "JUNK", "junk", "FLLR", "PAD "];

/** By the format's number and the bits of a sample. */
const CODECS: Record<string, Pick<Stream, "codec_name" | "sample_fmt" | "bits_per_raw_sample">> = {
  "1/8": { codec_name: "pcm_u8", sample_fmt: "u8" },
  "1/16": { codec_name: "pcm_s16le", sample_fmt: "s16" },
  "1/24": { codec_name: "pcm_s24le", sample_fmt: "s32", bits_per_raw_sample: "24" },
  "1/32": { codec_name: "pcm_s32le", sample_fmt: "s32", bits_per_raw_sample: "32" },
  "3/32": { codec_name: "pcm_f32le", sample_fmt: "flt" },
  "3/64": { codec_name: "pcm_f64le", sample_fmt: "dbl" },
};

const EXTENSIBLE = 0xfffe;
/** An extensible header has the format's number at the start of an id, which goes on like this. */
const FORMAT_ID_END = "000000001000800000aa00389b71";
/** The speakers of mono and of stereo, by the number of channels. */
const USUAL_SPEAKERS: Record<number, number> = { 1: 0b100, 2: 0b011 };
const RATES = { lowest: 1000, highest: 768_000 };

/** The marks of DTS in its four packings, and of S/PDIF. */
const SURROUND_MARKS = ["7ffe8001", "fe7f0180", "1fffe800", "ff1f00e8", "72f81f4e"];
/** An mp3, AAC or AC-3 stream starts like this, in hexadecimal, after any zeros. */
const COMPRESSED_START = /^(00)*(ff[ef][^ef]|0b77|770b|56[ef]|494433)/;
/** ffmpeg looks no further for another codec than this, at the usual sample rates. */
const SEARCHED_BYTES = 2 ** 20;

/** Some files say PCM and hold a compressed stream. ffmpeg notices, and decodes that. */
async function mayBeCompressed(file: ByteSource, data: Part): Promise<boolean> {
  const sound = await contentOf(file, data, Math.min(SEARCHED_BYTES, data.end - data.start));
  return (
    COMPRESSED_START.test(sound.toString("hex", 0, 4096)) || SURROUND_MARKS.some((mark) => sound.includes(mark, "hex"))
  );
}

/** The stream that a "fmt " chunk describes, if it is mono or stereo PCM and its fields agree. */
async function readFormat(file: ByteSource, chunk: Part): Promise<Stream | undefined> {
  const fields = await contentOf(file, chunk, 40);
  const channels = fields.readUInt16LE(2);
  const rate = fields.readUInt32LE(4);
  const frameBytes = fields.readUInt16LE(12);
  const bits = fields.readUInt16LE(14);
  const isExtensible = fields.readUInt16LE(0) === EXTENSIBLE;
  const codec = CODECS[`${fields.readUInt16LE(isExtensible ? 24 : 0)}/${bits}`];
  if (!codec || !USUAL_SPEAKERS[channels] || rate < RATES.lowest || rate > RATES.highest) return undefined;
  if (frameBytes !== (channels * bits) / 8 || fields.readUInt32LE(8) !== rate * frameBytes) return undefined;
  if (!(isExtensible ? [40] : [16, 18]).includes(chunk.end - chunk.start)) return undefined;
  if (isExtensible) {
    const usesEveryBit = fields.readUInt16LE(16) === 22 && fields.readUInt16LE(18) === bits;
    const hasUsualSpeakers = [0, USUAL_SPEAKERS[channels]].includes(fields.readUInt32LE(20));
    if (!usesEveryBit || !hasUsualSpeakers || fields.toString("hex", 26) !== FORMAT_ID_END) return undefined;
  }
  const amounts = { channels, sample_rate: `${rate}`, bits_per_sample: bits, bit_rate: `${rate * frameBytes * 8}` };
  return { index: 0, codec_type: "audio", ...codec, ...amounts };
}

/** What ffprobe would say of a plain, whole wav file, without its tags. Undefined for any other. */
export async function probeWav(file: ByteSource): Promise<Probe | undefined> {
  if (!/^RIFF.{4}WAVE$/s.test((await bytesAt(file, 0, 12)).toString("latin1"))) return undefined;
  const chunks = await partsOf(file, whole(file, 12), riffChunk);
  const names = chunks.map(({ name }) => name);
  if (chunks.at(-1)?.end !== file.size || !names.every((name) => PLAIN_CHUNKS.includes(name))) return undefined;
  const format = named(chunks, "fmt ");
  const data = named(chunks, "data");
  if (!format || !data || names.filter((name) => name === "fmt " || name === "data").join() !== "fmt ,data") {
    return undefined;
  }

  const stream = await readFormat(file, format);
  if (!stream || (await mayBeCompressed(file, data))) return undefined;
  const dataBytes = (await bytesAt(file, data.start - 4, 4)).readUInt32LE(0);
  const frames = (dataBytes * 8) / ((stream.channels ?? 0) * (stream.bits_per_sample ?? 0));
  if (frames === 0 || !Number.isInteger(frames)) return undefined;
  const duration = (frames / Number(stream.sample_rate)).toFixed(6);
  return {
    streams: [{ ...stream, duration }],
    format: { format_name: "wav", duration, size: `${file.size}` },
    remarks: "",
  };
}
