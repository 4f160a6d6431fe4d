import { ConvertdError } from "../../../core/errors";
import { isWholeXml } from "../../../readers/xml";
import { readZipEntry, zipFileEntries } from "../../../readers/zip";

// OOXML and ODF files are packages: zips whose entries are called parts.

const CONTENT_PART =
  /^(content|ppt\/(presentation|slides\/[^/]+)|xl\/(workbook|sharedStrings|worksheets\/[^/]+))\.xml$/;
const MANIFEST = "META-INF/manifest.xml";
const LARGEST_CHECKED_BYTES = 256 * 2 ** 20;

/** The parts with such a name, or all of them, in the package's order. */
export async function readParts(path: string, wanted = /^/): Promise<Map<string, Buffer>> {
  const parts = new Map<string, Buffer>();
  for await (const entry of zipFileEntries(path)) {
    if (wanted.test(entry.name)) parts.set(entry.name, await readZipEntry(entry));
  }
  return parts;
}

/** A zip that cannot be read passes a check, because LibreOffice judges the zip itself. */
async function falseIfUnreadable(check: () => Promise<boolean>): Promise<boolean> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof ConvertdError) return false;
    throw error;
  }
}

export function isLockedOdf(path: string): Promise<boolean> {
  return falseIfUnreadable(async () => {
    for await (const entry of zipFileEntries(path)) {
      if (entry.name !== MANIFEST || entry.size > LARGEST_CHECKED_BYTES) continue;
      return (await readZipEntry(entry)).includes("encryption-data");
    }
    return false;
  });
}

/** Throws `corrupt_input` for a zip that has lost its directory, as one that is cut off has. */
export async function requireWholeZip(path: string): Promise<void> {
  await readParts(path, /^$/);
}

/** Impress and Calc keep what they read before a fault in the XML, and say nothing. Writer refuses such a file. */
export function hasBrokenXml(path: string): Promise<boolean> {
  return falseIfUnreadable(async () => {
    for await (const entry of zipFileEntries(path)) {
      const isChecked = CONTENT_PART.test(entry.name) && entry.size <= LARGEST_CHECKED_BYTES;
      if (isChecked && !(await isWholeXml(entry.content()))) return true;
    }
    return false;
  });
}
