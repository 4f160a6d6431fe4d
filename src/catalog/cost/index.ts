import type { StoredFile } from "../../core/records";
import { DAY_MS, MB, SECOND_MS } from "../../core/units";
import { FORMATS, formatOfMime } from "../formats";
import type { Plan, Stage } from "../plan";
import { soundMs, videoMs, waveformMs } from "./media";
import type { Subject } from "./subject";

// A job's time is guessed from what is known when it is queued, and no byte of a file is read for it. The figures need
// only tell a second from a minute: the queue corrects a wrong guess by the time that the job really takes.

/** For each step, the plan for each type of file that reaches it. An unpacked file has no type yet. */
export type StepPlans = readonly ReadonlyMap<string | undefined, Plan>[];

type Rate = { startMs: number; msPerMb?: number; msPerPage?: number };

const USUAL_RATE: Rate = { startMs: 20, msPerMb: 50 };

/** By an operation's id or, failing that, its engine. */
const RATES: Record<string, Rate> = {
  libreoffice: { startMs: 300, msPerMb: 600 },
  chromium: { startMs: 300, msPerMb: 600 },
  tables: { startMs: 30, msPerMb: 300 },
  extract: { startMs: 30, msPerMb: 200 },
  sharp: { startMs: 20, msPerMb: 120 },
  "sharp.thumbnail": { startMs: 20, msPerMb: 20 },
  archive: { startMs: 30, msPerMb: 60 },
  "ffmpeg.video_preview": { startMs: 300 },
  "pdf.render_page": { startMs: 100, msPerMb: 2 },
  "pdf.render_pages": { startMs: 50, msPerPage: 100 },
  "pdf.compress": { startMs: 100, msPerMb: 300 },
  "pdf.ocr": { startMs: 300, msPerPage: 2250 },
};

const PAGES_PER_MB = 10;

/** Every input is fetched from storage and may be scanned, whatever is done with it. */
const FETCH_MS_PER_MB = 1;

function stageMs({ operation, options }: Stage, subject: Subject): number {
  const { id } = operation;
  const { format, megabytes, facts } = subject;
  if (id === "ffmpeg.video") return videoMs(subject, options);
  if (id === "ffmpeg.audio") return soundMs(subject, options, format !== undefined && FORMATS[format].kind === "video");
  if (id === "ffmpeg.audio_preview") return waveformMs(subject);
  const { startMs, msPerMb = 0, msPerPage = 0 } = RATES[id] ?? RATES[id.split(".")[0] ?? ""] ?? USUAL_RATE;
  const pages = facts.pages ?? Math.ceil(megabytes * PAGES_PER_MB);
  return startMs + megabytes * msPerMb + pages * msPerPage + Number(options.wait_seconds ?? 0) * SECOND_MS;
}

/** A result is taken to be as large as its source, unless it is one picture out of a film, a sound or a PDF. */
function resultOf({ operation, options }: Stage, subject: Subject): Subject {
  const format = operation.produces(subject.format, options);
  const isPicture = format !== undefined && FORMATS[format].kind === "image";
  const isExcerpt = isPicture && (operation.id.startsWith("ffmpeg.") || operation.id === "pdf.render_page");
  if (isExcerpt) return { format, megabytes: Math.min(subject.megabytes, 1), facts: {} };
  return { ...subject, format, facts: { ...subject.facts, tracks: undefined } };
}

type Input = Pick<StoredFile, "mime" | "sizeBytes" | "facts">;

function inputMs(steps: StepPlans, input: Input): number {
  let mime: string | undefined = input.mime;
  let subject: Subject = {
    format: formatOfMime(input.mime),
    megabytes: input.sizeBytes / MB,
    facts: input.facts ?? {},
  };
  let total = subject.megabytes * FETCH_MS_PER_MB;
  for (const plans of steps) {
    for (const stage of plans.get(mime) ?? []) {
      total += stageMs(stage, subject);
      subject = resultOf(stage, subject);
    }
    mime = subject.format && FORMATS[subject.format].mime;
  }
  return total;
}

/** About how many milliseconds a job takes on an idle machine. */
export function estimateMs(steps: StepPlans, inputs: readonly Input[]): number {
  const total = inputs.reduce((sum, input) => sum + inputMs(steps, input), 0);
  // Facts come from the user's file, and may be anything.
  return total >= 0 && total < DAY_MS ? Math.ceil(total) : DAY_MS;
}
