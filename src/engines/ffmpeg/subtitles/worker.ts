import type { SubtitleFormat } from "../../../catalog/formats/subtitles";
import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { decodeText } from "../../../readers/decode-text";
import type { WorkerJob } from "../../../system/own-workers";
import { restore } from "./literals";
import { DIALOGUE, tidy } from "./tidy";

// This runs in the sandbox.

const MAX_SUBTITLES_MB = 64;

/** The height of the page that ffmpeg lays subtitles out on, whatever the picture's is. */
const SCRIPT_HEIGHT = 288;
const FONT_SIZE = 18;

async function readSubtitles(path: string, encoding?: string): Promise<string> {
  if (Bun.file(path).size > MAX_SUBTITLES_MB * MB) {
    throw new ConvertdError("limit_exceeded", `Subtitles may have at most ${MAX_SUBTITLES_MB} MB.`);
  }
  let text = "";
  for await (const chunk of (await decodeText(path, encoding)).chunks) text += chunk;
  // Files that were joined have byte order marks inside, and a careless transfer doubles each carriage return.
  return text.replace(/[\0\ufeff]/g, "").replace(/\r\r?\n|\r/g, "\n");
}

/** Changes only the encoding and the line ends. */
export async function recodeSubtitles(job: WorkerJob, { encoding }: { encoding?: string }): Promise<void> {
  await Bun.write(job.output, await readSubtitles(job.input, encoding));
}

type Conversion = { source: SubtitleFormat; target: SubtitleFormat; encoding?: string };

/** Writes the file for ffmpeg to read, and gives the number of cues that the result should have. */
export async function tidySubtitles(job: WorkerJob, { source, target, encoding }: Conversion): Promise<number> {
  const { text, cues, dropped } = tidy(await readSubtitles(job.input, encoding), source, target);
  if (cues === 0) throw new ConvertdError("nothing_to_convert", `This ${source} file holds no subtitles.`);
  if (dropped.size > 0) job.warn("styles_dropped", `Left out of the subtitles: ${[...dropped].join("; ")}.`);
  await Bun.write(job.output, text);
  return cues;
}

export async function finishSubtitles(
  job: WorkerJob,
  { target, cues }: { target: SubtitleFormat; cues: number },
): Promise<void> {
  let text = await readSubtitles(job.input, "utf-8");
  // ffmpeg writes a script's fonts and positions into an srt, where many players show them as text or far too large.
  if (target === "srt") text = text.replace(/<\/?font[^<>]*>|\{\\an\d\}/g, "");
  const written = text.match(target === "ass" ? /^Dialogue:/gm : /^[\d:,.]+ --> /gm)?.length ?? 0;
  if (written === 0) throw new ConvertdError("corrupt_input", "The times of these subtitles cannot be read.");
  if (written < cues)
    job.warn("content_missing", `The result has ${written} of ${cues} subtitles. The others cannot be read.`);
  await Bun.write(job.output, restore(text, target));
}

/** libass adds up the fields of a time, so the seconds may be negative. A cue that is cut then keeps its animation. */
function earlier(time: string, seconds: number): string {
  const [hours = 0, minutes = 0, rest = 0] = time.split(":").map(Number);
  const hundredths = Math.round((hours * 3600 + minutes * 60 + rest - seconds) * 100);
  const whole = Math.floor(hundredths / 100);
  return `0:00:${whole}.${`${hundredths - whole * 100}`.padStart(2, "0")}`;
}

/** White with a black edge, and smaller on an upright picture. The encoding -1 lets each line choose its direction. */
function plainStyle(shape: number): string {
  const size = FONT_SIZE * Math.min(1, shape);
  const colours = "&Hffffff,&Hffffff,&H0,&H0";
  return `Style: Default,Arial,${size.toFixed(1)},${colours},0,0,0,0,100,100,0,0,1,${(size / 16).toFixed(2)},0,2,10,10,14,-1`;
}

const UNSPACED_TEXT =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}，！？]{2,}/gu;
const UNSEEN_SPACE = "{\\fscx1} {\\fscx100}";

/** libass breaks lines only at spaces, so a long line of Chinese or Thai would run off the picture. */
function withBreaks(text: string): string {
  return text.replace(UNSPACED_TEXT, (run) => {
    const words = [...new Intl.Segmenter("und", { granularity: "word" }).segment(run)];
    return words
      .map(({ segment, index }) => (index > 0 && /^\p{L}/u.test(segment) ? UNSEEN_SPACE : "") + segment)
      .join("");
  });
}

/**
 * Moves an ASS script's clock so that `start` is at 0.
 * `shape` is the picture's width over its height, and is given for subtitles that had no style of their own.
 */
export async function scriptForBurning(
  job: WorkerJob,
  { start, shape }: { start: number; shape?: number },
): Promise<void> {
  const lines = (await readSubtitles(job.input, "utf-8")).split("\n").map((line) => {
    if (shape && line.startsWith("Style:")) return plainStyle(shape);
    if (shape && line.startsWith("PlayResX:")) return `PlayResX: ${Math.round(SCRIPT_HEIGHT * shape)}`;
    const [, layer, from, to, fields, words = ""] = DIALOGUE.exec(line) ?? [];
    if (!from || !to) return line;
    return `${layer},${earlier(from, start)},${earlier(to, start)},${fields}${shape ? withBreaks(words) : words}`;
  });
  await Bun.write(job.output, lines.join("\n"));
}
