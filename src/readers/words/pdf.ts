import { inflateSync } from "node:zlib";
import { addText, BODY, type Reading, unsure } from "./reading";

// This reads only the PDFs that LibreOffice writes: they have a plain table of objects and one byte for each glyph.

const MOST_STREAM_BYTES = 64 * 2 ** 20;
const DRAWING = /\/(F\d+) [\d.]+ Tf|\/ActualText ?<FEFF([\dA-F]*)>|<([\dA-F]+)>|\b(EMC|ET)\b/g;
const FORM_VALUE = /\/V ?(?:<FEFF([\dA-F]*)>|\(((?:\\.|[^\\)])*)\))/;

const fromUtf16 = (hex: string): string => Buffer.from(hex, "hex").swap16().toString("utf16le");

/** `head` is an object's text up to its stream, if it has one. */
type PdfObject = { head: string; stream(): string };

function readObjects(pdf: Buffer): Map<number, PdfObject> {
  const tableStart = Number(/startxref\s+(\d+)/.exec(pdf.toString("latin1", Math.max(0, pdf.length - 64)))?.[1]);
  const rows = [...pdf.toString("latin1", tableStart).matchAll(/^(\d{10}) \d{5} ([nf])/gm)];
  const objects = new Map<number, PdfObject>();
  for (const [number, [, offset, state]] of rows.entries()) {
    if (state !== "n") continue;
    const whole = pdf.subarray(Number(offset), pdf.indexOf("endobj", Number(offset)));
    const streamAt = whole.indexOf("stream\n");
    const head = whole.toString("latin1", 0, streamAt < 0 ? undefined : streamAt);
    const start = Number(offset) + streamAt + "stream\n".length;
    function stream(): string {
      const data = pdf.subarray(start, pdf.indexOf("\nendstream", start));
      const plain = head.includes("/FlateDecode") ? inflateSync(data, { maxOutputLength: MOST_STREAM_BYTES }) : data;
      return plain.toString("latin1");
    }
    objects.set(number, { head, stream });
  }
  if (objects.size === 0) throw new Error("The PDF has no table of objects.");
  return objects;
}

/** For each font's name, the text of each of its glyphs. */
function readFonts(objects: Map<number, PdfObject>): Map<string, string[]> {
  const fonts = new Map<string, string[]>();
  for (const { head } of objects.values()) {
    for (const [, name = "", number] of head.matchAll(/\/(F\d+) (\d+) 0 R/g)) {
      if (fonts.has(name)) continue;
      const map = objects.get(Number(/\/ToUnicode (\d+)/.exec(objects.get(Number(number))?.head ?? "")?.[1]));
      const glyphs: string[] = [];
      for (const [, code = "", text = ""] of map?.stream().matchAll(/^<([\dA-F]{2})> <((?:[\dA-F]{4})+)>$/gm) ?? []) {
        glyphs[Number.parseInt(code, 16)] = fromUtf16(text);
      }
      // A standard font has no map, and its codes are those of Latin-1.
      fonts.set(name, map ? glyphs : Array.from({ length: 256 }, (_, code) => String.fromCharCode(code)));
    }
  }
  return fonts;
}

function drawnText(content: string, fonts: Map<string, string[]>): string {
  let text = "";
  let glyphs: string[] = [];
  let isReplaced = false;
  for (const [, font, actual, codes, end] of content.matchAll(DRAWING)) {
    if (codes) {
      if (isReplaced) continue;
      for (let at = 0; at < codes.length; at += 2) text += glyphs[Number.parseInt(codes.slice(at, at + 2), 16)] ?? "";
    } else if (font) glyphs = fonts.get(font) ?? [];
    else if (end === "ET") text += "\n";
    else {
      isReplaced = actual !== undefined;
      text += fromUtf16(actual ?? "");
    }
  }
  return text;
}

/** Reads the pages in order, until it has read `limit` bytes of their content. */
export function readPdf(pdf: Buffer, limit: number, reading: Reading): void {
  const objects = readObjects(pdf);
  const fonts = readFonts(objects);
  const contents: (PdfObject | undefined)[] = [];
  const forms: PdfObject[] = [];
  for (const object of objects.values()) {
    const { head } = object;
    if (/\/Type ?\/Page\b/.test(head)) contents.push(objects.get(Number(/\/Contents[ []*(\d+)/.exec(head)?.[1])));
    else if (/\/Subtype ?\/Form\b/.test(head)) forms.push(object);
    else if (head.includes("/FT")) {
      const [, hex, plain = ""] = FORM_VALUE.exec(head) ?? [];
      addText(reading, unsure(BODY), `${hex ? fromUtf16(hex) : plain}\n`);
    }
  }
  reading.pages = contents.length;
  let left = limit;
  for (const object of [...contents, ...forms]) {
    reading.isPartial = left < 0;
    if (reading.isPartial) return;
    const content = object?.stream() ?? "";
    left -= content.length;
    addText(reading, BODY, drawnText(content, fonts));
  }
}
