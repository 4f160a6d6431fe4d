import { readFileSync } from "node:fs";
import { type UnzipFileInfo, unzipSync } from "fflate";
import type { WorkerJob } from "../../../system/own-workers";

const CONTENT_PART =
  /^(content|ppt\/(presentation|slides\/[^/]+)|xl\/(workbook|sharedStrings|worksheets\/[^/]+))\.xml$/;
const MANIFEST = "META-INF/manifest.xml";
const LARGEST_CHECKED = 256 * 2 ** 20;
const MARKUP =
  /<(\/?)([^\s<>/!?]+)(?=[\s/>])(?:[^<>"']|"[^<"]*"|'[^<']*')*?(\/?)>|<!--|<!\[CDATA\[|<\?|<(?!!DOCTYPE)|&(?!#?\w+;)/g;
const SKIPPED_TO: Record<string, string> = { "<!--": "-->", "<![CDATA[": "]]>", "<?": "?>" };

/** Whether every element is closed in order, with no stray `<` or `&` between them. */
export function isWholeXml(xml: string): boolean {
  const markup = new RegExp(MARKUP);
  const open: string[] = [];
  let rooted = false;
  for (let match = markup.exec(xml); match; match = markup.exec(xml)) {
    const [text, closing, name, empty] = match;
    if (name) {
      rooted = true;
      if (closing && open.pop() !== name) return false;
      if (!closing && !empty) open.push(name);
      continue;
    }
    const end = SKIPPED_TO[text];
    const at = end ? xml.indexOf(end, markup.lastIndex) : -1;
    if (at < 0) return false;
    markup.lastIndex = at;
  }
  return rooted && open.length === 0;
}

function textOf(part: Uint8Array): string {
  if (part[0] === 0xff || part[0] === 0xfe)
    return new TextDecoder(part[0] === 0xff ? "utf-16le" : "utf-16be").decode(part);
  return Buffer.from(part.buffer, part.byteOffset, part.length).toString("latin1");
}

/** Impress and Calc keep what they read before a fault in the XML, and say nothing. Writer refuses such a file. */
export async function hasBrokenXml(job: WorkerJob, _args: null): Promise<boolean> {
  const bytes = readFileSync(job.input);
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean =>
    (name === MANIFEST || CONTENT_PART.test(name)) && originalSize <= LARGEST_CHECKED;
  let parts: Record<string, Uint8Array>;
  try {
    parts = unzipSync(bytes, { filter });
  } catch {
    // LibreOffice judges the zip itself.
    return false;
  }
  const { [MANIFEST]: manifest, ...content } = parts;
  if (manifest && textOf(manifest).includes("encryption-data")) return false;
  return Object.values(content).some((part) => !isWholeXml(textOf(part)));
}
