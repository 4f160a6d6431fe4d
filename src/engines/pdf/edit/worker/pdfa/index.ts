import type { MAKE_PDFA } from "../../../../../catalog/operations/pdf-edits";
import { LANGUAGE_TAG } from "../../../../../catalog/pdf-metadata";
import { ConvertdError } from "../../../../../core/errors";
import { isInvoiceClaim, isPdfaClaim, pdfaPart } from "../../../worker/claims";
import { linkedObjects } from "../../../worker/linked";
import { textOf } from "../../../worker/strings";
import { isNamed } from "../../../worker/xmp";
import { dropPdfaClaim, removeClaim, xmpOf } from "../document-xmp";
import type { Edit, EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";
import { tagAnyPdf } from "../tags";
import { emptyLook, mendAnnotations, mendLooks } from "./annotations";
import { mendAttachments } from "./attachments";
import { mendColours } from "./colour";
import { Conforming, listed } from "./conforming";
import { ContentMender } from "./content";
import { mendDocument } from "./document";
import { mendUnicode } from "./fonts/unicode";
import { mendLayers } from "./layers";
import { keepWithinLimits } from "./limits";
import { mendMetadata } from "./metadata";
import { type FaultyPage, turnIntoPictures } from "./picture-pages";

/** qpdf finds the end of a stream that misstates its length, and writes it soundly. */
export async function repairStreams(pdf: EditedPdf): Promise<void> {
  for (const reference of linkedObjects(pdf.objects)) {
    if (!pdf.objects.isStream(reference) || (await pdf.stream(reference))) continue;
    const path = pdf.scratchPath("repaired.pdf");
    await pdf.write(path);
    return pdf.continueFrom(path);
  }
}

export async function mendPages(job: Conforming, context: EditContext) {
  const { objects } = job.pdf;
  const mender = new ContentMender(job);
  const pages: FaultyPage[] = [];
  const faults = new Set<string>();
  for (const [at, reference] of objects.pages.entries()) {
    const page = objects.dict(reference) ?? {};
    const own = await mender.mendPage(page, objects.dict(page["/Resources"]) ?? {});
    const unmended = await mendLooks(job, mender, page);
    const found = [...own, ...unmended.flatMap((each) => [...each.faults])];
    for (const fault of found) faults.add(fault);
    if (found.length > 0)
      pages.push({ number: at + 1, page, annotations: unmended.map(({ annotation }) => annotation) });
    context.progress((at + 1) / objects.pages.length);
  }
  return { pages, faults };
}

async function requireText(job: Conforming, refusesPrivateUse: boolean): Promise<void> {
  const fonts = await mendUnicode(job, refusesPrivateUse);
  if (fonts.length > 0) job.refuse(`Some glyphs of ${listed(fonts)} stand for no text, which only level b allows.`);
}

async function requireTags(job: Conforming, context: EditContext): Promise<void> {
  const { catalog, resolve } = job.pdf.objects;
  if (!LANGUAGE_TAG.test(textOf(resolve(catalog["/Lang"])))) delete catalog["/Lang"];
  const faults = await tagAnyPdf(job.pdf, context, `PDF/A-${job.part}a`);
  if (faults.length > 0) job.refuse(`Level a needs complete tags, but ${faults.join("; ")}.`);
}

/** Throws `not_conformant` for a file that cannot be made PDF/A, and then leaves it half changed. */
async function conform(pdf: EditedPdf, level: string, mayDrawPages: boolean, context: EditContext): Promise<void> {
  const part = Number.parseInt(level, 10);
  const half = (start: number): EditContext => ({ ...context, progress: (done) => context.progress(start + done / 2) });
  await repairStreams(pdf);
  using job = new Conforming(pdf, part, `PDF/A-${level}`);
  const xmp = await xmpOf(pdf);
  mendAttachments(job, xmp.some(isInvoiceClaim));
  await mendAnnotations(job, context);
  mendDocument(job);
  const { pages, faults } = await mendPages(job, half(0));
  const numbers = `${pages.length === 1 ? "page" : "pages"} ${listed(pages.map(({ number }) => number))}`;
  const cause = `PDF/A-${part} does not allow ${listed(faults)}`;
  if (pages.length > 0 && !(mayDrawPages && level.endsWith("b"))) job.refuse(`${cause}, as on ${numbers}.`);

  for (const font of job.fonts.values()) if (!font.fault) await font.mend();
  mendLayers(job);
  if (pages.length > 0) await turnIntoPictures(job, pages, half(0.5));
  for (const annotation of pages.flatMap(({ annotations }) => annotations)) await emptyLook(job, annotation);
  for (const font of job.fonts.values()) if (font.fault) await font.empty();
  await mendColours(job);
  if (!level.endsWith("b")) await requireText(job, level.endsWith("a"));
  if (level.endsWith("a")) await requireTags(job, { ...context, progress: () => {} });
  await mendMetadata(job, xmp, level);
  await keepWithinLimits(job);
  // Below version 1.5, qpdf also writes no object streams.
  pdf.writing.forceVersion = part === 1 ? "1.4" : "1.7";
  if ((job.changesFonts || pages.length > 0) && !job.hasLostText()) pdf.guardText();

  for (const { code, message } of job.warnings()) context.warn(code, message);
  if (pages.length > 0) {
    context.warn(
      "pages_rasterized",
      `${cause}, so a picture now shows ${numbers}. Text can still be searched, and links work.`,
    );
  }
}

/** Gives the reason if the file cannot be made PDF/A, and then leaves it as it was. */
async function tryToConform(
  pdf: EditedPdf,
  level: string,
  mayDrawPages: boolean,
  context: EditContext,
): Promise<string | undefined> {
  await pdf.save();
  try {
    await conform(pdf, level, mayDrawPages, context);
    return undefined;
  } catch (error) {
    if (!(error instanceof ConvertdError) || error.code !== "not_conformant") throw error;
    await pdf.revert();
    return error.message;
  }
}

export const makePdfa: Edit<typeof MAKE_PDFA> = async (pdf, { level, if_possible }, context) => {
  if (!if_possible) return conform(pdf, level, true, context);
  const refusal = await tryToConform(pdf, level, true, context);
  if (refusal === undefined) return;
  await removeClaim(pdf, isPdfaClaim);
  context.warn("pdfa_not_met", `${refusal} The result is an ordinary PDF.`);
};

/** After an edit, makes a file that claims PDF/A meet it again, or takes the claim away. No page becomes a picture. */
export async function upholdPdfaClaim(pdf: EditedPdf, context: EditContext): Promise<void> {
  const xmp = await xmpOf(pdf);
  const part = pdfaPart(xmp);
  if (part === undefined) return;
  if (!/^[123]$/.test(part))
    return dropPdfaClaim(pdf, context, `An edited file cannot be checked against PDF/A-${part}`);
  const refusal = await tryToConform(pdf, `${part}b`, false, context);
  if (refusal !== undefined) return dropPdfaClaim(pdf, context, refusal.slice(0, -1).replace(/^.*?b\. /, ""));
  const level = xmp.find((property) => isNamed(property, "pdfaid:conformance"))?.text.toLowerCase() ?? "b";
  if (level === "a" || level === "u") {
    context.warn("pdfa_dropped", `The input was PDF/A-${part}${level}, and the edited result is only PDF/A-${part}b.`);
  }
}
