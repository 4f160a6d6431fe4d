import { splitExtension } from "../../catalog/formats";
import { UNKNOWN } from "../../catalog/formats/unconvertible";
import { ONLY_CALLER } from "../../core/fair-queue";
import type { DetectType } from "../../core/inspection";
import { certainType, isPdf, unmarkedType } from "./binary";
import { closerType } from "./closer-look";
import { libraryMayUnpack, libraryType } from "./library";
import { type FileType, isFairName, isFormat, isProgram, mimeOfType, typeOfMime, XML } from "./media-types";
import { openProbe, type Probe } from "./probe";
import { formatsSignedBy } from "./signatures";
import { decodeText, textType } from "./text";
import { isConfirmed } from "./weak-marks";
import { createTypeWorkers, type WorkerClient, type WorkerPlace } from "./worker-client";

export type TypeDetector = AsyncDisposable & { detectType: DetectType };

/** Only a package's variants count. Text is often named .dot or .pot too. */
function formatOfName(filename: string): FileType | undefined {
  const { format, variantOf } = splitExtension(filename);
  return format ?? formatsSignedBy("ooxml-part").find((id) => id === variantOf);
}

/** Weighs the evidence from the strongest to the weakest. */
async function identify(probe: Probe, declared: FileType, worker: WorkerClient): Promise<FileType> {
  const { head } = probe;
  const certain = await certainType(probe, worker);
  if (certain) return certain;

  // The library would take a table that starts with "BMI,age" for a bitmap, so it is never asked about text.
  const text = decodeText(head);
  if (text !== undefined) return isPdf(probe, declared) ? "pdf" : textType(probe, text, declared, worker);

  const suggested = libraryMayUnpack(head) ? await worker.askType("library", probe) : await libraryType(head);
  const likely = suggested && (await isConfirmed(suggested, probe)) ? suggested : undefined;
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
  const workers = createTypeWorkers(openPlace);
  return {
    async detectType(source, declaredMime, filename, turn = ONLY_CALLER) {
      const worker = workers.clientFor(turn);
      const declared = typeOfMime(declaredMime);
      const claims = [declared, formatOfName(filename) ?? UNKNOWN].filter(isFormat);
      const probe = await openProbe(source, claims);
      const byStart = await identify(probe, declared, worker);
      const closer = await closerType(probe, byStart, filename, worker);
      const found = closer ?? byStart;
      // A self-extracting zip is a program too, so a name for either is fair.
      const isSelfExtracting = closer === "zip" && isProgram(declared);
      const matches = isFairName(declared, found) || isFairName(declared, byStart) || isSelfExtracting;
      return { mime: mimeOfType(found), matches };
    },
    [Symbol.asyncDispose]: () => workers.close(),
  };
}
