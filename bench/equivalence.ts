import assert from "node:assert/strict";
import sharp from "sharp";
import { command } from "./measure";

// A fast wrong answer must not count, so each row checks its output against the baseline's.

export async function samePicture(
  ours: string | Uint8Array,
  baseline: string | Uint8Array,
  meanError: number,
): Promise<void> {
  const decode = (image: string | Uint8Array): Promise<Buffer> =>
    sharp(image).removeAlpha().toColourspace("srgb").raw().toBuffer();
  const a = await decode(ours);
  const b = await decode(baseline);
  assert.equal(a.length, b.length, "the pictures differ in size");
  const error = a.reduce((sum, value, index) => sum + Math.abs(value - (b[index] ?? 0)), 0) / a.length;
  assert.ok(error <= meanError, `the pictures differ by ${error} a channel`);
}

export async function samePdf(ours: string, baseline: string, pages: number): Promise<void> {
  const a = await command("pdftotext", "-raw", ours, "-");
  const b = await command("pdftotext", "-raw", baseline, "-");
  assert.equal(a, b, "the PDFs differ in their text or its breaks");
  assert.equal(a.split("\f").length - 1, pages);
}

export async function sameVideo(ours: string, baseline: string): Promise<void> {
  const entries = [
    "-v",
    "error",
    "-count_packets",
    "-select_streams",
    "v",
    "-show_entries",
    "stream=codec_name,width,height,nb_read_packets",
  ];
  assert.equal(await command("ffprobe", ...entries, ours), await command("ffprobe", ...entries, baseline));
  const log = await command("ffmpeg", "-i", ours, "-i", baseline, "-lavfi", "psnr", "-f", "null", "-");
  const psnr = /average:(\S+)/.exec(log)?.[1];
  assert.ok(psnr === "inf" || Number(psnr) > 38, `the videos differ: ${psnr} dB`);
}

export async function sameArchive(ours: string, baseline: string): Promise<void> {
  assert.equal(await command("bsdtar", "-xOf", ours), await command("bsdtar", "-xOf", baseline), "the archives differ");
  assert.ok(Bun.file(ours).size < Bun.file(baseline).size * 1.02, "ours is compressed less");
}
