import type { MAKE_PDFUA } from "../../../../catalog/operations/pdf-edits";
import { givenProperties, LANGUAGE_TAG } from "../../../../catalog/pdf-metadata";
import { ConvertdError } from "../../../../core/errors";
import { attachmentName, listAttachments } from "../../worker/attachments";
import { isPdfuaClaim, pdfaPart } from "../../worker/claims";
import { asText, textOf } from "../../worker/strings";
import { isNamed } from "../../worker/xmp";
import { dropPdfaClaim, removeClaim, xmpOf } from "./document-xmp";
import type { Edit, EditContext } from "./edit";
import type { EditedPdf } from "./edited-pdf";
import { setProperties } from "./metadata";
import { mendPages, repairStreams } from "./pdfa";
import { Conforming, listed } from "./pdfa/conforming";
import { mendUnicode } from "./pdfa/fonts/unicode";
import { mendLayers } from "./pdfa/layers";
import { tagAnyPdf } from "./tags";
import { setPdfuaClaim } from "./tags/claim";
import { titleFromName, titleOf } from "./title";

// Each fault here completes "The result is not PDF/UA: …".

const DEFAULT_TEXT = /:Alt>\s*<\w+:li xml:lang="x-default">\s*[^\s<]/;

/** PDF/UA asks of fonts and layers what PDF/A does, so the same code mends them. */
async function mendFonts(pdf: EditedPdf, context: EditContext): Promise<string[]> {
  await repairStreams(pdf);
  using job = new Conforming(pdf, pdfaPart(await xmpOf(pdf)) === "1" ? 1 : 3, "PDF/UA");
  await mendPages(job, context);
  const faults = new Set<string>();
  for (const font of job.fonts.values()) {
    if (!font.fault) await font.mend();
    else if (job.shownCodes.has(font)) faults.add(`it uses ${font.fault}`);
  }
  const withoutText = await mendUnicode(job);
  if (withoutText.length > 0) faults.add(`some glyphs of ${listed(withoutText)} stand for no text`);
  mendLayers(job);
  if (job.changesFonts && !job.hasLostText()) pdf.guardText();
  for (const { code, message } of job.warnings()) context.warn(code, message);
  return [...faults];
}

async function languageOf(pdf: EditedPdf): Promise<string | undefined> {
  const { catalog, dict, list, resolve } = pdf.objects;
  const top = dict(catalog["/StructTreeRoot"])?.["/K"];
  const stated = [catalog, dict(list(top)[0] ?? top)].map((holder) => textOf(resolve(holder?.["/Lang"])));
  const inXmp = (await xmpOf(pdf)).find((property) => isNamed(property, "dc:language"))?.text ?? "";
  return [...stated, inXmp].find((language) => LANGUAGE_TAG.test(language));
}

async function mendProperties(pdf: EditedPdf, given: string | undefined, context: EditContext): Promise<string[]> {
  const language = given || (await languageOf(pdf));
  const title = (await titleOf(pdf)) || titleFromName(context.fileName);
  const hasTitle = (await xmpOf(pdf)).some(
    (property) => isNamed(property, "dc:title") && DEFAULT_TEXT.test(property.xml),
  );
  await setProperties(pdf, givenProperties({ ...(!hasTitle && { title }), ...(language && { language }) }));
  return language ? [] : ["the document does not say which language it is in"];
}

function nameAttachments({ objects }: EditedPdf): void {
  const pinned = objects.pages
    .flatMap((page) => objects.list(objects.dict(page)?.["/Annots"]))
    .map((annotation) => ({ key: "", specification: objects.dict(annotation)?.["/FS"] ?? null }));
  for (const attachment of [...listAttachments(objects), ...pinned]) {
    const record = objects.dict(attachment.specification) ?? {};
    const name = asText(attachmentName(objects, attachment) || "attachment");
    for (const key of ["/F", "/UF"]) if (!textOf(objects.resolve(record[key]))) record[key] = name;
  }
}

/** PDF/UA-1 is made for the versions before PDF 2.0. */
async function limitVersion(pdf: EditedPdf, context: EditContext): Promise<void> {
  const { catalog, resolve } = pdf.objects;
  const head = await Bun.file(pdf.storedPath).slice(0, 1024).text();
  if (resolve(catalog["/Version"]) === "/2.0") delete catalog["/Version"];
  if (pdfaPart(await xmpOf(pdf)) === "4") await dropPdfaClaim(pdf, context, "PDF/A-4 cannot go with PDF/UA-1");
  // qpdf leaves out an encryption that the version lacks, and AES-256 came with the eighth extension.
  if (!head.includes("%PDF-1.")) pdf.writing.forceVersion ??= pdf.writing.encrypt ? "1.7.8" : "1.7";
}

async function mend(pdf: EditedPdf, language: string | undefined, context: EditContext): Promise<string[]> {
  const half = (start: number): EditContext => ({ ...context, progress: (done) => context.progress(start + done / 2) });
  const faults = [
    ...(await mendFonts(pdf, half(0))),
    ...(await mendProperties(pdf, language, context)),
    ...(await tagAnyPdf(pdf, half(0.5), "PDF/UA")),
  ];
  nameAttachments(pdf);
  const { catalog, dict } = pdf.objects;
  return dict(catalog["/AcroForm"])?.["/XFA"] ? [...faults, "it is an XFA form"] : faults;
}

export const makePdfua: Edit<typeof MAKE_PDFUA> = async (pdf, { language, strict }, context) => {
  const held: Parameters<EditContext["warn"]>[] = [];
  await pdf.save();
  let faults: string[];
  try {
    faults = await mend(pdf, language, { ...context, warn: (...warning) => void held.push(warning) });
  } catch (error) {
    if (strict || !(error instanceof ConvertdError) || error.code !== "not_conformant") throw error;
    await pdf.revert();
    await removeClaim(pdf, isPdfuaClaim);
    return context.warn("pdfua_not_met", `${error.message} Its pages and tags are as they were.`);
  }
  const reasons = faults.join("; ");
  if (reasons && strict) throw new ConvertdError("not_conformant", `The PDF cannot be made PDF/UA: ${reasons}.`);
  if (!reasons) await limitVersion(pdf, context);
  await setPdfuaClaim(pdf, faults.length === 0);
  for (const warning of held) context.warn(...warning);
  if (reasons) context.warn("pdfua_not_met", `The result is tagged, but is not PDF/UA: ${reasons}.`);
};
