import { isUtf8 } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { ConvertdError } from "../../../core/errors";
import { editXml } from "../../../readers/xml";
import { readParts } from "./packages";

const DRAWN_PART = /(^|\/)(content|styles)\.xml$/;
const LOADING_ELEMENT = /(^|:)([\w-]*image|object|object-ole|floating-frame|plugin)$/;
/** A scheme, an absolute path, a step upwards, or an escape that could hide one of them. */
const LEAVES_PACKAGE = /:|^\s*[/\\]|\.\.|&(?!(amp|apos|quot|lt|gt);)|%2[ef]/i;

/** Returns the same buffer if nothing in it links outside the package. */
export function withoutOutsideLinks(part: Buffer): Buffer {
  if (!part.includes(":href")) return part;
  const encoding = isUtf8(part) ? "utf8" : "latin1";
  const xml = part.toString(encoding);
  const local = editXml(xml, {
    attribute: (element, name, url) =>
      name.endsWith(":href") && LOADING_ELEMENT.test(element) && LEAVES_PACKAGE.test(url) ? "" : undefined,
  });
  return local === xml ? part : Buffer.from(local, encoding);
}

/** The search for links reads one byte for each ASCII character, so UTF-16 would hide them. */
function inUtf8IfWide(xml: Buffer): Buffer {
  if (!xml.subarray(0, 4).includes(0)) return xml;
  const isBigEndian = xml[0] === 0xfe || xml[0] === 0;
  const text = new TextDecoder((isBigEndian ? "utf-16be" : "utf-16le") as Bun.Encoding).decode(xml);
  return Buffer.from(text.replace(/^<\?xml[^>]*>/, '<?xml version="1.0" encoding="UTF-8"?>'));
}

function unreadable(): never {
  throw new ConvertdError("corrupt_input", "This file is damaged or cut off, and cannot be read.");
}

/** Impress and Calc read a linked picture from the disk, whatever the profile says. Returns whether it wrote `output`. */
export async function unlinkOdfPictures(input: string, output: string): Promise<boolean> {
  const changed = new Map<string, Buffer>();
  for (const [name, part] of await readParts(input, DRAWN_PART).catch(unreadable)) {
    const local = withoutOutsideLinks(part);
    if (local !== part) changed.set(name, local);
  }
  if (changed.size === 0) return false;
  const parts = await readParts(input).catch(unreadable);
  writeFileSync(output, zipSync(Object.fromEntries([...parts, ...changed]), { level: 0 }));
  return true;
}

/** The same for flat ODF. Returns whether it wrote `output`. */
export function unlinkFlatPictures(input: string, output: string): boolean {
  const bytes = readFileSync(input);
  const xml = inUtf8IfWide(bytes);
  const local = withoutOutsideLinks(xml);
  if (local !== bytes) writeFileSync(output, local);
  return local !== bytes;
}

/**
 * LibreOffice's RTF reader opens the file that an INCLUDEPICTURE field names, whatever the profile says. It finds the
 * field by its raw bytes, so the same word with one letter escaped leaves it showing the picture stored in the field.
 */
export function withoutPictureLinks(rtf: string): string {
  return rtf.replaceAll("INCLUDEPICTURE", "\\'49NCLUDEPICTURE");
}
