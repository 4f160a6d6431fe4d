import type { Catalog } from "../../catalog/catalog";
import { FORMATS, type FormatId } from "../../catalog/formats";
import { AUDIO_TARGETS, VIDEO_TARGETS } from "../../catalog/operations/ffmpeg";
import { type Plan, trace } from "../../catalog/plan";
import type { Family } from "../../core/families";
import type { Step } from "../../core/records";
import type { SAMPLE_FILES } from "./sample-files";

/** A job that the doctor runs. */
export type Sample = { source: keyof typeof SAMPLE_FILES; steps: Step[] };

/** Converts to each of the targets in turn. */
function converting(source: Sample["source"], ...targets: FormatId[]): Sample {
  return { source, steps: targets.map((to) => ({ op: "convert", to })) };
}

const running = (source: Sample["source"], ...steps: Step[]): Sample => ({ source, steps });

/** Together these run every operation, which a test checks. Each of ffmpeg's targets has a command line of its own. */
export const SAMPLES: Record<Family, Sample[]> = {
  image: [
    converting("svg", "jpg"),
    converting("svg", "jxl", "png"),
    converting("svg", "pdf"),
    running("svg", { op: "watermark", text: "Sample" }),
    running("svg", { op: "thumbnail" }, { op: "image_set" }),
  ],
  audio: [
    ...AUDIO_TARGETS.map((to) => converting("wav", to)),
    running("avi", { op: "convert", to: "mp3", normalize: true }),
    running("wav", { op: "thumbnail" }),
  ],
  video: [
    ...VIDEO_TARGETS.map((to) => converting("avi", to)),
    // The second step only copies the streams, and the third reads frames whose colours are tagged.
    converting("gif", "mp4", "mkv", "jpg"),
    running("avi", { op: "thumbnail" }),
  ],
  document: [
    converting("txt", "pdf"),
    running("txt", { op: "thumbnail" }),
    converting("md", "html"),
    converting("srt", "ass", "vtt", "srt"),
    converting("mhtml", "docx"),
    converting("mhtml", "pdf"),
    converting("mhtml", "jpg"),
    running("md", { op: "convert", to: "html" }, { op: "convert", to: "png", markdown_template: true }),
    converting("epub", "odt"),
    converting("eml", "txt"),
    running("eml", { op: "convert", to: "pdf", attachments: "embed" }),
    running("eml", { op: "convert", to: "zip", attachments: "append" }),
    converting("wordml", "odt"),
    converting("txt", "docx", "md"),
    converting("pdf", "md"),
    converting("csv", "xlsx", "csv"),
    converting("csv", "xlsx", "json"),
    converting("csv", "ods", "csv"),
    converting("csv", "csv", "json"),
    converting("csv", "ods", "json"),
    running("odp", { op: "convert", to: "pdf", comments: true }, { op: "flatten" }),
    running("txt", { op: "convert", to: "pdf", pdfua: true }),
    running("odp", { op: "to_pdf", margin_comments: true, embed_source: true }, { op: "viewer", fit: "page" }),
    converting("pdf", "docx"),
    converting("pdf", "txt"),
    converting("pdf", "png"),
    converting("pdf", "zip"),
    running("pdf", { op: "split", every: 1 }, { op: "merge" }),
    running("pdf", { op: "rotate", angle: 90 }),
    running("pdf", { op: "watermark", text: "Sample" }, { op: "page_numbers" }),
    running("pdf", { op: "compress" }),
    running("pdf", { op: "pdfa" }),
    running("pdf", { op: "pdfua", language: "en", strict: true }, { op: "read_metadata" }),
    running("pdf", { op: "bookmarks", under_title: true }, { op: "read_bookmarks" }),
    // The drawing is XML, and so stands in for an invoice.
    running("svg", { op: "factur_x", xml: "input.svg", profile: "minimum" }),
    // The picture has no text, so the last step fails unless its word was recognised.
    running("pdf", { op: "convert", to: "png", dpi: 300 }, { op: "ocr" }, { op: "convert", to: "txt" }),
    running(
      "pdf",
      { op: "attach", files: "input.pdf" },
      { op: "metadata", title: "Sample" },
      { op: "encrypt", password: "sample" },
    ),
  ],
  archive: [
    converting("zip", "tar.gz", "tar.xz", "tar.zst"),
    converting("zip", "7z", "tar.bz2"),
    running("zip", { op: "unpack" }),
  ],
};

/** Such as "csv to xlsx to csv", or "pdf through split through merge". */
export function describeSample({ source, steps }: Sample): string {
  return [source, ...steps.map(({ op, to }) => (op === "convert" ? `to ${to}` : `through ${op}`))].join(" ");
}

/** The stages of all of a sample's steps. */
export function planOfSample(catalog: Catalog, { source, steps }: Sample): Plan {
  let plan: Plan = [];
  for (const step of steps) {
    const format = trace(plan, source).output ?? source;
    plan = [...plan, ...catalog.plan(step, FORMATS[format].mime)];
  }
  return plan;
}
