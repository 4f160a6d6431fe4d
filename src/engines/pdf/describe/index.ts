import { join } from "node:path";
import type { LocalFile, ProducedFile } from "../../../catalog/engine";
import type { PdfContext } from "../context";
import { openPdf } from "../open";

// These operations give what a PDF says about itself, as a JSON file.

export async function readMetadata(file: LocalFile, _: unknown, context: PdfContext): Promise<ProducedFile[]> {
  const pdf = await openPdf(file, context, "description");
  const output = join(context.workDir, "output.json");
  await context.inSandbox(
    "readMetadata",
    context,
    { input: [pdf.path, file.path], output },
    { password: file.password },
  );
  return [{ path: output, format: "json" }];
}

export async function readBookmarks(file: LocalFile, _: unknown, context: PdfContext): Promise<ProducedFile[]> {
  const pdf = await openPdf(file, context, "description");
  const output = join(context.workDir, "output.json");
  await context.inSandbox("readBookmarks", context, { input: pdf.path, output }, null);
  return [{ path: output, format: "json" }];
}
