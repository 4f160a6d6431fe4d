import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { unzipSync, zipSync } from "fflate";
import { storeAs } from "../../src/engines/libreoffice/document";
import { createOfficePool } from "../../src/engines/libreoffice/pool";
import { properties, unoOver } from "../../src/engines/libreoffice/uno";
import { openFonts } from "../../src/system/fonts";
import { limitedTo } from "../../src/system/sandbox";
import { DOCUMENT_SETTINGS, documents } from "../support/document";
import { atEnd, tempDir } from "../support/folders";

export function written(name, content) {
  const path = join(tempDir("office"), name);
  writeFileSync(path, content);
  return path;
}

const packed = (parts) => zipSync(Object.fromEntries(Object.entries(parts).map(([n, c]) => [n, Buffer.from(c)])));
export const partsOf = (path) => unzipSync(readFileSync(path));

/** A copy of a package in which each named part is replaced by a text, or by what a function makes of it. */
export function edited(path, edits) {
  const parts = partsOf(path);
  for (const [name, edit] of Object.entries(edits)) {
    parts[name] = typeof edit === "function" ? edit(Buffer.from(parts[name]).toString()) : edit;
  }
  return written(`edited.${path.split(".").at(-1)}`, packed(parts));
}

const OASIS = "urn:oasis:names:tc:opendocument:xmlns";
const NAMESPACES = `${["office", "text", "table", "meta", "style", "script", "presentation"].map((name) => `xmlns:${name}="${OASIS}:${name}:1.0"`).join(" ")}
 xmlns:draw="${OASIS}:drawing:1.0" xmlns:svg="${OASIS}:svg-compatible:1.0" xmlns:of="${OASIS}:of:1.2" xmlns:ooo="http://openoffice.org/2004/office"
 xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/" office:version="1.2"`;
const KINDS = { odt: "text", ods: "spreadsheet", odp: "presentation" };

export function odf(format, body, { meta = "", head = "", extra = {} } = {}) {
  const mimetype = `application/vnd.oasis.opendocument.${KINDS[format]}`;
  const parts = {
    "content.xml": `<office:document-content ${NAMESPACES}>${head}<office:body><office:${KINDS[format]}>${body}</office:${KINDS[format]}></office:body></office:document-content>`,
    "meta.xml": `<office:document-meta ${NAMESPACES}><office:meta>${meta}</office:meta></office:document-meta>`,
    ...extra,
  };
  const entry = (path, type) => `<manifest:file-entry manifest:full-path="${path}" manifest:media-type="${type}"/>`;
  const entries =
    entry("/", mimetype) +
    Object.keys(parts)
      .map((path) => entry(path, "text/xml"))
      .join("");
  const manifest = `<manifest:manifest xmlns:manifest="${OASIS}:manifest:1.0" manifest:version="1.2">${entries}</manifest:manifest>`;
  return written(`made.${format}`, packed({ mimetype, ...parts, "META-INF/manifest.xml": manifest }));
}

export const frame = (inside) =>
  `<draw:frame svg:x="2cm" svg:y="2cm" svg:width="9cm" svg:height="3cm">${inside}</draw:frame>`;
export const slide = (text, attributes = "", more = "") =>
  `<draw:page ${attributes}>${frame(`<draw:text-box><text:p>${text}</text:p></draw:text-box>`)}${more}</draw:page>`;
export const sheet = (cell) => `<table:table table:name="One"><table:table-row>${cell}</table:table-row></table:table>`;

const launcher = limitedTo(documents.sandbox, { memoryMb: 4096, fileSizeMb: 4096 });
const context = { launcher, scratch: documents.scratch, threads: () => 2 };
const office = createOfficePool(context, DOCUMENT_SETTINGS, openFonts(context, ""));
atEnd(() => office.close());

/** Has LibreOffice save a file in a way that convertd never does: locked, or in an old format. */
export function resaved(path, format, settings) {
  return office.use(new AbortController().signal, async (worker) => {
    const uno = unoOver(worker);
    // The worker is given a hard link, which cannot cross from the checkout's file system.
    const copy = join(context.scratch.create("source"), "source");
    copyFileSync(path, copy);
    const url = pathToFileURL(worker.give(copy, "source")).href;
    const document = await uno.call(
      uno.desktop,
      "loadComponentFromURL",
      url,
      "_blank",
      0,
      properties({ Hidden: true }),
    );
    const result = join(tempDir("office"), `resaved.${format}`);
    await storeAs({ uno, document, worker }, settings, result);
    await uno.call(document, "close", true);
    return result;
  });
}
