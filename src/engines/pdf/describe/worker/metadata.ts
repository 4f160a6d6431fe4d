import { writeFile } from "node:fs/promises";
import { asExifDate, readDate } from "../../../../catalog/pdf-dates";
import type { WorkerJob } from "../../../../system/own-workers";
import { xmpOf } from "../../edit/worker/document-xmp";
import { EditedPdf } from "../../edit/worker/edited-pdf";
import type { Objects, Value } from "../../worker/objects";
import { qpdf } from "../../worker/qpdf";
import { textOf } from "../../worker/strings";
import { tagName, xmpTags } from "./xmp-tags";

// The names and forms are ExifTool's, so that a program which has read its output can read this.

type Tags = Record<string, string | string[] | number | undefined>;

const INFO_DATES: Record<string, string> = { "/CreationDate": "CreateDate", "/ModDate": "ModifyDate" };

/** By their bits in the encryption's permissions, counted from 1. */
const PERMISSIONS = {
  Print: 3,
  Modify: 4,
  Copy: 5,
  Annotate: 6,
  "Fill forms": 9,
  Extract: 10,
  Assemble: 11,
  "Print high-res": 12,
};

/** The text of a string, a name, a number or a boolean. */
function plain(objects: Objects, given: Value | undefined): string {
  const value = objects.resolve(given);
  if (typeof value === "boolean") return String(value);
  return typeof value === "string" && /^[/#]/.test(value) ? value.slice(1) : textOf(value);
}

function infoTags(objects: Objects): Tags {
  const tags = Object.entries(objects.dict(objects.trailer["/Info"]) ?? {}).map(([key, value]) => {
    const text = plain(objects, value);
    const date = key in INFO_DATES || text.startsWith("D:") ? readDate(text) : undefined;
    const name = INFO_DATES[key] ?? tagName(Buffer.from(key.slice(1), "latin1").toString());
    if (key !== "/Keywords") return [name, date ? asExifDate(date) : text];
    const words = text.split(/\s*,\s*/).filter(Boolean);
    return [name, words.length > 1 ? words : text];
  });
  return Object.fromEntries(tags);
}

function catalogTags(objects: Objects): Tags {
  const { catalog, dict } = objects;
  const isMarked = objects.resolve(dict(catalog["/MarkInfo"])?.["/Marked"]);
  const form = dict(catalog["/AcroForm"]);
  const yesOrNo = (value: unknown): string => (value ? "Yes" : "No");
  return {
    Language: plain(objects, catalog["/Lang"]) || undefined,
    PageLayout: plain(objects, catalog["/PageLayout"]) || undefined,
    PageMode: plain(objects, catalog["/PageMode"]) || undefined,
    TaggedPDF: isMarked === undefined ? undefined : yesOrNo(isMarked),
    HasXFA: form && yesOrNo(form["/XFA"]),
  };
}

async function encryptionTags(inputFile: string, password: string | undefined): Promise<Tags> {
  let json = "";
  const read = (given: string | undefined): Promise<unknown> =>
    qpdf({ inputFile, password: given, json: "2", jsonKey: ["encrypt"] }, (line) => {
      json += line;
    });
  // A file that only restricts its use opens without the password, which may be another file's.
  await read(undefined).catch(() => read(password));
  const { encrypted, parameters } = JSON.parse(json).encrypt;
  if (!encrypted) return {};
  const allowed = Object.entries(PERMISSIONS).filter(([, bit]) => parameters.P & (1 << (bit - 1)));
  return {
    Encryption: `Standard V${parameters.V}.${parameters.R} (${parameters.bits}-bit)`,
    UserAccess: allowed.map(([name]) => name).join(", ") || "(none)",
  };
}

const filled = (tags: Tags): Tags => Object.fromEntries(Object.entries(tags).filter(([, value]) => value));

/** The first input is the opened file, and the second the same file as it was given. */
export async function readMetadata(job: WorkerJob, { password }: { password?: string }): Promise<void> {
  const [, given = job.input] = job.inputs;
  const pdf = await EditedPdf.open(job.input, job.folder);
  const { objects } = pdf;
  const head = await Bun.file(given).slice(0, 2048).text();
  const xmp = [...xmpTags(await xmpOf(pdf))].map(([name, texts]) => [name, texts.length > 1 ? texts : texts[0]]);
  const info = infoTags(objects);
  const isSameFile = Bun.file(given).size === Bun.file(job.input).size;
  const facts: Tags = {
    FileType: "PDF",
    FileTypeExtension: "pdf",
    MIMEType: "application/pdf",
    Linearized: /\/Linearized\s/.test(head) ? "Yes" : "No",
    PageCount: objects.pages.length,
    ...(isSameFile ? {} : await encryptionTags(given, password)),
  };
  // Viewers show the information dictionary, so it wins over the XMP. Neither can overrule a fact.
  const tags: Tags = {
    ...facts,
    PDFVersion: plain(objects, objects.catalog["/Version"]) || /%PDF-(\d\.\d)/.exec(head)?.[1],
    ...info,
    ...Object.fromEntries(xmp),
    ...filled(info),
    ...filled(catalogTags(objects)),
    ...facts,
  };
  await writeFile(job.output, `${JSON.stringify(tags, null, 2)}\n`);
}
