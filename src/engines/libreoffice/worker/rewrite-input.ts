import { readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { ConvertdError } from "../../../core/errors";
import { parseXml } from "../../../readers/xml-tree";
import { zipFileEntries } from "../../../readers/zip";
import type { WorkerJob } from "../../../system/own-workers";
import type { OfficeFormat } from "../formats";
import { type DbfFindings, prepareDbf } from "./dbf";
import { unlinkFlatPictures, unlinkOdfPictures, withoutPictureLinks } from "./links";
import { countMark } from "./marks";
import { readParts } from "./packages";
import { withInlineEquationsAsText } from "./slide-equations";
import { withStoredDocResults } from "./word/doc-fields";
import { type DocxFindings, type DocxSettings, rewriteDocx, TEXT_PART } from "./word/docx";
import { countFormFields } from "./word/docx-forms";
import { withStoredRtfResults } from "./word/rtf-fields";
import { mendPreviewXlsb } from "./xlsb";

// Rewrites what LibreOffice would lose or fetch. Each function writes `output` only if the file needs a change.

export type RewriteSettings = DocxSettings & { encoding?: string };

export type Findings = DocxFindings &
  Partial<DbfFindings> & {
    rewritten: boolean;
    /** Whether Numbers wrote it in the form that it has used since 2013. */
    isNewerNumbers?: true;
    /** The sheets, counted from 0, that are hidden in a way that LibreOffice overlooks. */
    hiddenSheets?: number[];
  };

type Rewriter = (job: WorkerJob, output: string, settings: RewriteSettings) => Promise<Partial<Findings>>;

const RTF_FORM_FIELD = /\\formfield\b/g;

const occurrences = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

const rewriteRtf: Rewriter = async (job, output, { editable }) => {
  const rtf = readFileSync(job.input, "latin1");
  const result = withStoredRtfResults(withoutPictureLinks(rtf), editable);
  if (result !== rtf) writeFileSync(output, result, "latin1");
  return {
    rewritten: result !== rtf,
    formFields: occurrences(rtf, RTF_FORM_FIELD),
    hasEquations: rtf.includes("\\moMath"),
  };
};

const rewriteDoc: Rewriter = async (job, output, { editable }) => {
  const result = await withStoredDocResults(readFileSync(job.input), editable);
  if (result) writeFileSync(output, result);
  let formFields = 0;
  for (const kind of [" FORMTEXT ", " FORMCHECKBOX ", " FORMDROPDOWN "]) {
    const twoBytesEach = Buffer.from(kind, "utf16le").toString("latin1");
    formFields += (await countMark(job.input, kind)) + (await countMark(job.input, twoBytesEach));
  }
  return { rewritten: result !== undefined, formFields };
};

const rewritePptx: Rewriter = async (job, output) => {
  const slides = [...(await readParts(job.input, /^ppt\/slides\/[^/]+\.xml$/))];
  const withEquations = slides.filter(([, slide]) => slide.includes("<a14:m"));
  const changed = withEquations.flatMap(([name, slide]) => {
    const xml = withInlineEquationsAsText(slide.toString());
    return xml ? [[name, Buffer.from(xml)] as const] : [];
  });
  if (changed.length > 0) {
    writeFileSync(output, zipSync(Object.fromEntries([...(await readParts(job.input)), ...changed]), { level: 0 }));
    job.warn("layout_approximate", "Equations that share a box with other text are written as text on one line.");
  }
  return { rewritten: changed.length > 0, hasEquations: withEquations.length > 0 };
};

async function readOdfFindings(path: string): Promise<Partial<Findings>> {
  const parts = await readParts(path, /^(META-INF\/manifest|content)\.xml$/);
  const content = parts.get("content.xml")?.toString() ?? "";
  return {
    formFields: occurrences(content, /field\.FORM(TEXT|CHECKBOX|DROPDOWN)"|<loext:content-control\b/g),
    hasEquations: parts.get("META-INF/manifest.xml")?.includes("opendocument.formula") ?? false,
  };
}

async function readNumbersFindings({ input }: WorkerJob): Promise<Partial<Findings>> {
  const olderIndex = /^index\.xml(\.gz)?$/;
  for await (const { name } of zipFileEntries(input)) if (olderIndex.test(name)) return {};
  return { isNewerNumbers: true };
}

async function readExcelXmlFindings({ input }: WorkerJob): Promise<Partial<Findings>> {
  const [, ...sheets] = readFileSync(input, "latin1").split(/<(?:\w+:)?Worksheet\s/);
  const isHidden = (sheet: string): boolean => /<(?:\w+:)?Visible>\s*Sheet(?:Very)?Hidden/.test(sheet);
  return { hiddenSheets: sheets.flatMap((sheet, index) => (isHidden(sheet) ? index : [])) };
}

const REWRITERS: Partial<Record<OfficeFormat["id"], Rewriter>> = {
  docx: rewriteDocx,
  doc: rewriteDoc,
  rtf: rewriteRtf,
  pptx: rewritePptx,
  xlsb: async (job, output) => ({ rewritten: await mendPreviewXlsb(job.input, output) }),
  numbers: readNumbersFindings,
  spreadsheetml: readExcelXmlFindings,
  odt: (job) => readOdfFindings(job.input),
  odp: (job) => readOdfFindings(job.input),
};

/** A package that we cannot read, such as a locked one, is left for LibreOffice to judge. */
function leaveUnreadable(error: unknown): Partial<Findings> {
  if (error instanceof ConvertdError) return {};
  throw error;
}

export async function rewriteInput(
  job: WorkerJob,
  output: string,
  { id, kind, container, prepared }: OfficeFormat,
  settings: RewriteSettings,
): Promise<Findings> {
  const unlinked = container === "odf" && kind !== "text" && (await unlinkOdfPictures(job.input, output));
  const unlinkedFlat = container === "flat-odf" && !prepared && unlinkFlatPictures(job.input, output);
  const found =
    id === "dbf"
      ? await prepareDbf(job, output, settings.encoding)
      : await REWRITERS[id]?.(job, output, settings).catch(leaveUnreadable);
  return {
    rewritten: unlinked || unlinkedFlat,
    embedded: [],
    pageNumbers: [],
    formFields: 0,
    hasEquations: false,
    ...found,
  };
}

/** How many form fields a file that LibreOffice has saved holds. */
export async function formFieldsIn({ input }: WorkerJob, { format }: { format: OfficeFormat["id"] }): Promise<number> {
  if (format === "pdf") return countMark(input, "/Subtype/Widget");
  if (format === "rtf") return occurrences(readFileSync(input, "latin1"), RTF_FORM_FIELD);
  if (format === "odt") return (await readOdfFindings(input)).formFields ?? 0;
  if (format !== "docx") return 0;
  const parts = await readParts(input, TEXT_PART);
  return parts.values().reduce((sum, part) => sum + countFormFields(parseXml(part.toString())), 0);
}
