import { statSync } from "node:fs";
import { join } from "node:path";
import type { LocalFile, ProducedFile } from "../../../catalog/engine";
import type { OptionsFor } from "../../../catalog/operations/operation";
import type { COMPRESS_PDF } from "../../../catalog/operations/pdf";
import { MB, roundedUpMb } from "../../../core/units";
import type { PdfContext } from "../context";
import { mustStripMetadata, openPdf } from "../open";

const SECONDS_PER_PAGE = 3;

/** A size to reach may take several passes over the pictures. */
const SECONDS_PER_PAGE_TO_FIT = 12;

/** Decoding, resampling and encoding hold several copies of a picture, which the collector frees late. */
const BYTES_PER_SAMPLE = 16;

export async function compress(
  file: LocalFile,
  { level, dpi, jpeg_quality, max_mb }: OptionsFor<typeof COMPRESS_PDF>,
  context: PdfContext,
): Promise<ProducedFile[]> {
  const pdf = await openPdf(file, context);
  context.extendTimeout(pdf.pageCount * (max_mb === undefined ? SECONDS_PER_PAGE : SECONDS_PER_PAGE_TO_FIT));
  const output = join(context.workDir, "output.pdf");
  const maxBytes = max_mb === undefined ? undefined : Math.floor(max_mb * MB);
  const compression = {
    level,
    dpi,
    jpegQuality: jpeg_quality,
    pageCount: pdf.pageCount,
    maxBytes,
    stripMetadata: mustStripMetadata(file, context),
    threads: context.threads(),
    mostSamples: Math.floor(
      Math.min(context.maxMegapixels * 1e6, (context.launcher.limits.memoryMb * MB) / BYTES_PER_SAMPLE),
    ),
  };
  await context.inSandbox("compressPdf", context, { input: pdf.path, output }, compression);

  const { size } = statSync(output);
  if (maxBytes !== undefined && size > maxBytes) {
    const reason = level === "lossless" ? "without changing its pictures" : "with its pictures still legible";
    context.warn("size_not_reached", `The PDF is ${roundedUpMb(size)} MB. It cannot be made ${max_mb} MB ${reason}.`);
    return [{ path: output, format: "pdf" }];
  }
  return [{ path: output, format: "pdf", maxMb: max_mb }];
}
