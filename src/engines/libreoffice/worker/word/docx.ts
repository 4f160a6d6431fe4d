import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Document } from "domhandler";
import { zipSync } from "fflate";
import { ConvertdError } from "../../../../core/errors";
import { isWholeXml } from "../../../../readers/xml";
import { descendants, nodesOf, parseXml, replaceWith, writeXml } from "../../../../readers/xml-tree";
import type { WorkerJob } from "../../../../system/own-workers";
import { readParts } from "../packages";
import { repairFields } from "./docx-fields";
import { countFormFields, legacyFieldsToControls } from "./docx-forms";
import { type EmbeddedFormat, readEmbeddedPart } from "./embedded-parts";

export type DocxSettings = {
  /** Whether the result is a document that will be edited. */
  editable: boolean;
  /** Whether the result is a PDF, and this LibreOffice can make its form fields of content controls. */
  controlsBecomeFields: boolean;
  maxMegapixels: number;
};

/** What is left to do once LibreOffice has loaded the file. Each marker is a word that stands in the text until then. */
export type Placeholders = {
  /** Each is a file in the output folder, named as its marker is. */
  embedded: { marker: string; format: EmbeddedFormat }[];
  pageNumbers: { marker: string; bookmark: string }[];
};

export type DocxFindings = Placeholders & { formFields: number; hasEquations: boolean };

type Rewrite = { job: WorkerJob; settings: DocxSettings; findings: DocxFindings; depth: number };

export const TEXT_PART = /^word\/(document|header|footer|footnotes|endnotes)\d*\.xml$/;
const FEATURES = ["w:fldChar", "w:fldSimple", "w:altChunk", "w:sdtPr"];
const MAX_NESTING = 4;
const MAX_EMBEDDED_PARTS = 2000;

const newMarker = (): string => `Z${crypto.randomUUID().slice(-12)}`;

/** Returns the marker, or nothing if the part cannot be read. */
async function extractPart(rewrite: Rewrite, name: string, bytes: Buffer): Promise<string | undefined> {
  const { job, settings, findings, depth } = rewrite;
  if (depth >= MAX_NESTING || findings.embedded.length >= MAX_EMBEDDED_PARTS) return undefined;
  const marker = newMarker();
  const path = join(job.outputFolder, marker);
  try {
    const part = await readEmbeddedPart(job, name, bytes, settings);
    if (!part) return undefined;
    writeFileSync(path, part.content);
    findings.embedded.push({ marker, format: part.format });
    if (part.format === "docx") await rewritePackage({ ...rewrite, depth: depth + 1 }, path, path);
    return marker;
  } catch (error) {
    if (!(error instanceof ConvertdError)) throw error;
    return error.code === "nothing_to_convert" ? "" : undefined;
  }
}

/** Puts a paragraph with a marker in the place of each embedded file. Returns whether there were any. */
async function extractEmbeddedParts(rewrite: Rewrite, path: string, name: string, part: Document): Promise<boolean> {
  const chunks = descendants(part, "w:altChunk");
  if (chunks.length === 0) return false;
  const parts = await readParts(path);
  const list = parts.get(`word/_rels/${posix.basename(name)}.rels`)?.toString() ?? "";
  const relationships = new Map(
    descendants(parseXml(list), "Relationship").map(({ attribs }) => [attribs.Id, attribs]),
  );
  for (const chunk of chunks) {
    const { Target = "", TargetMode } = relationships.get(chunk.attribs["r:id"]) ?? {};
    const target = posix.resolve("/word", Target).slice(1);
    const bytes = TargetMode === "External" ? undefined : parts.get(target);
    const marker = bytes && (await extractPart(rewrite, target, bytes));
    if (marker === undefined) {
      rewrite.job.warn(
        "content_missing",
        "A file that the document includes is linked or unreadable, and was left out.",
      );
    }
    replaceWith(chunk, nodesOf(`<w:p><w:r><w:t>${marker ?? ""}</w:t></w:r></w:p>`));
  }
  return true;
}

/** The values of an attribute in all parts, in lower case. A search is enough, and spares parsing a plain body. */
function valuesIn(parts: Iterable<Buffer>, pattern: RegExp): Set<string> {
  const matches = [...parts].flatMap((part) => [...part.toString().matchAll(pattern)]);
  return new Set(matches.map(([, value = ""]) => value.toLowerCase()));
}

async function rewritePackage(rewrite: Rewrite, input: string, output: string): Promise<boolean> {
  const { settings, findings } = rewrite;
  const parts = await readParts(input, TEXT_PART);
  findings.hasEquations ||= parts.values().some((part) => part.includes(":oMath"));
  const candidates = [...parts].filter(([, part]) => FEATURES.some((feature) => part.includes(feature)));
  if (candidates.length === 0) return false;

  const bookmarks = valuesIn(parts.values(), /<w:bookmarkStart\b[^<>]*\bw:name=["']([^"']*)/g);
  function usesStyle(style: string): boolean {
    const id = style.replace(/^\d$/, "heading$&").replaceAll(" ", "").toLowerCase();
    return valuesIn(parts.values(), /<w:[pr]Style\s+w:val=["']([^"']*)/g).has(id);
  }
  function pageMarker(bookmark: string): string {
    const marker = newMarker();
    findings.pageNumbers.push({ marker, bookmark });
    return marker;
  }

  const changed = new Map<string, Buffer>();
  for (const [name, bytes] of candidates) {
    const part = parseXml(bytes.toString());
    const followsStyle = /header|footer/.test(name) ? usesStyle : undefined;
    findings.formFields += countFormFields(part);
    const changes = [
      repairFields(part, { editable: settings.editable, bookmarks, followsStyle, pageMarker }),
      settings.controlsBecomeFields && legacyFieldsToControls(part),
      await extractEmbeddedParts(rewrite, input, name, part),
    ];
    if (!changes.includes(true)) continue;
    // The tree's parser closes whatever is open, which would make a part that is cut off look whole.
    if (!(await isWholeXml([bytes]))) return false;
    changed.set(name, Buffer.from(writeXml(part)));
  }
  if (changed.size === 0) return false;
  writeFileSync(output, zipSync(Object.fromEntries([...(await readParts(input)), ...changed]), { level: 0 }));
  return true;
}

/** Writes `output` only if the document has something that LibreOffice would lose. */
export async function rewriteDocx(
  job: WorkerJob,
  output: string,
  settings: DocxSettings,
): Promise<DocxFindings & { rewritten: boolean }> {
  const findings: DocxFindings = { embedded: [], pageNumbers: [], formFields: 0, hasEquations: false };
  const rewritten = await rewritePackage({ job, settings, findings, depth: 0 }, job.input, output);
  return { ...findings, rewritten };
}
