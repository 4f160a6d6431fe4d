import { splitExtension } from "../../catalog/formats";
import type { DetectType } from "../../core/inspection";
import { certainType, isPdf, unmarkedType } from "./binary";
import { libraryMayUnpack, libraryType } from "./library";
import { type FileType, isFairName, isFormat, mimeOfType, typeOfMime, UNKNOWN, XML } from "./media-types";
import { openProbe, type Probe } from "./probe";
import { decodeText, textType } from "./text";
import { createWorkerClient, type WorkerClient, type WorkerPlace } from "./worker-client";

export type TypeDetector = AsyncDisposable & { detectType: DetectType };

/** Weighs the evidence from the strongest to the weakest. */
async function identify(probe: Probe, declared: FileType, worker: WorkerClient): Promise<FileType> {
  const { head } = probe;
  const certain = await certainType(probe, worker);
  if (certain) return certain;

  // The library would take a table that starts with "BMI,age" for a bitmap, so it is never asked about text.
  const text = decodeText(head);
  if (text !== undefined) return isPdf(probe, declared) ? "pdf" : textType(probe, text, declared, worker);

  const likely = libraryMayUnpack(head) ? await worker.askType("library", probe) : await libraryType(head);
  if (!likely && isPdf(probe, declared)) return "pdf";
  // XML with a stray byte in it may still be SVG or HTML.
  if (likely && likely !== XML) return likely;

  const unmarked = unmarkedType(probe);
  if (unmarked) return unmarked;

  const roughText = decodeText(head, { lenient: true });
  if (roughText !== undefined) return textType(probe, roughText, declared, worker);
  return likely ?? UNKNOWN;
}

/**
 * Tells a file's type from a few ranges of its bytes. Marks and plain text are judged in this process. Whatever must
 * be parsed or decompressed goes to a sandboxed worker, and `openPlace` is called when the first one is needed.
 */
export function createTypeDetector(openPlace: () => Promise<WorkerPlace>): TypeDetector {
  const worker = createWorkerClient(openPlace);
  return {
    async detectType(source, declaredMime, filename) {
      const declared = typeOfMime(declaredMime);
      const claims = [declared, splitExtension(filename).format ?? UNKNOWN].filter(isFormat);
      const found = await identify(await openProbe(source, claims), declared, worker);
      return { mime: mimeOfType(found), matches: isFairName(declared, found) };
    },
    [Symbol.asyncDispose]: () => worker.close(),
  };
}
