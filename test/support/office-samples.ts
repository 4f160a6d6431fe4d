import CFB from "cfb";
import { zipSync } from "fflate";
import iconv from "iconv-lite";

// Small files of the formats that no installed program writes. Each shows the word "Quarterly".

const numbers =
  (bytes) =>
  (...values) => {
    const buffer = Buffer.alloc(bytes * values.length);
    for (const [index, value] of values.entries()) {
      buffer.writeUIntLE(value < 0 ? value + 2 ** (8 * bytes) : value, index * bytes, bytes);
    }
    return buffer;
  };
const u16 = numbers(2);
const u32 = numbers(4);
const bytes = (...parts) =>
  Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part, "latin1") : Buffer.from(part))));

export const zipOf = (parts, level = 6) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, Buffer.from(part)])), { level }),
  );

export function oleWith(stream, content = Buffer.alloc(8192, 1)) {
  const file = CFB.utils.cfb_new();
  CFB.utils.cfb_add(file, stream, content);
  return Buffer.from(CFB.write(file, { type: "buffer" }));
}

const OOXML = "http://schemas.openxmlformats.org";
const OFFICE_RELATION = `${OOXML}/officeDocument/2006/relationships`;
const relations = (type, target) =>
  `<Relationships xmlns="${OOXML}/package/2006/relationships"><Relationship Id="rId1" Type="${type}" Target="${target}"/></Relationships>`;
const contentTypes = (part, type) =>
  `<Types xmlns="${OOXML}/package/2006/content-types"><Override PartName="/${part}" ContentType="${type}"/></Types>`;

export function xlsb({ fromPreview = false } = {}) {
  function record(type, ...parts) {
    const data = bytes(...parts);
    return bytes(type < 128 ? [type] : [(type & 127) | 128, type >> 7], [data.length], data);
  }
  const text = (value) => bytes(u32(value.length), Buffer.from(value, "utf16le"));
  const within = (start, ...records) => bytes(record(start), ...records, record(start + 1));
  const row = record(0, u32(0, 0), u16(300), [0, 0, 0], u32(0));
  return zipOf({
    "[Content_Types].xml": contentTypes("xl/workbook.bin", "application/vnd.ms-excel.sheet.binary.macroEnabled.main"),
    "_rels/.rels": relations(`${OFFICE_RELATION}/officeDocument`, "xl/workbook.bin"),
    "xl/workbook.bin": within(
      131,
      within(143, record(156, fromPreview ? u32(0, 0, 1) : u32(0, 1), text("rId1"), text("Sales"))),
    ),
    "xl/_rels/workbook.bin.rels": relations(`${OFFICE_RELATION}/worksheet`, "worksheets/sheet1.bin"),
    "xl/worksheets/sheet1.bin": within(129, within(145, row, record(6, u32(0, 0), text("Quarterly")))),
  });
}

/** `fields` are [name, type, length], and each row has a text for each of them. */
export function dbf({
  fields = [["REPORT", "C", 12]],
  rows = Array(6).fill(["Quarterly"]),
  version = 3,
  language = 0,
  encoding = "latin1",
  deleted = [],
} = {}) {
  const padded = (text, length, filler) =>
    bytes(iconv.encode(text, encoding), Buffer.alloc(length, filler)).subarray(0, length);
  // Visual FoxPro keeps room for the name of the table's database.
  const database = Buffer.alloc(version === 0x30 ? 263 : 0);
  const recordBytes = fields.reduce((sum, [, , length]) => sum + length, 1);
  return bytes(
    [version, 126, 1, 1],
    u32(rows.length),
    u16(33 + 32 * fields.length + database.length, recordBytes),
    Buffer.alloc(17),
    [language, 0, 0],
    ...fields.map(([name, type, length]) => bytes(padded(name, 11, 0), type, u32(0), [length], Buffer.alloc(15))),
    "\r",
    database,
    ...rows.map((row, index) =>
      bytes(deleted.includes(index) ? "*" : " ", ...row.map((text, at) => padded(text, fields[at][2], " "))),
    ),
    "\x1a",
  );
}

/** WordPerfect 5.1: a header that says where the text starts, and the text. */
export const wpd = (key = 0) => bytes("\xffWPC", u32(16), [1, 10, 0, 1], u16(key, 0), "Quarterly report\n");

const APPLE = "http://developer.apple.com/namespaces";
const iworkRoot = (prefix, space, name, version, body) =>
  `<?xml version="1.0"?><${prefix}:${name} xmlns:sfa="${APPLE}/sfa" xmlns:sf="${APPLE}/sf" xmlns:${prefix}="${APPLE}/${space}" ${prefix}:version="${version}">${body}</${prefix}:${name}>`;
const iworkText = (text, kind = "") =>
  `<sf:text-storage ${kind}><sf:text-body><sf:p>${text}</sf:p></sf:text-body></sf:text-storage>`;
const IWORK_PLACE =
  '<sf:geometry><sf:naturalSize sfa:w="300" sfa:h="60"/><sf:size sfa:w="300" sfa:h="60"/><sf:position sfa:x="20" sfa:y="20"/></sf:geometry>';

export const pages = (text = "Quarterly report") =>
  zipOf({
    "index.xml": iworkRoot(
      "sl",
      "sl",
      "document",
      "92008102400",
      `<sf:text-storage sf:kind="body"><sf:text-body><sf:section><sf:layout><sf:p>${text}</sf:p></sf:layout></sf:section></sf:text-body></sf:text-storage>`,
    ),
  });

export function numbersSheet() {
  const grid = `<sf:grid sf:numcols="1" sf:numrows="1"><sf:columns sf:count="1"><sf:grid-column sf:width="90"/></sf:columns>
    <sf:rows sf:count="1"><sf:grid-row sf:height="20"/></sf:rows><sf:datasource><sf:t sf:col="0" sf:row="0" sf:ct="0"><sf:ct sfa:s="Quarterly"/></sf:t></sf:datasource></sf:grid>`;
  const table = `<sf:tabular-info>${IWORK_PLACE}<sf:tabular-model sf:name="Sales" sf:id="1">${grid}</sf:tabular-model></sf:tabular-info>`;
  const sheet = `<ls:workspace-array><ls:workspace ls:workspace-name="Sales"><ls:page-info><sf:layers><sf:layer>
    <sf:drawables>${table}</sf:drawables></sf:layer></sf:layers></ls:page-info></ls:workspace></ls:workspace-array>`;
  return zipOf({ "index.xml": iworkRoot("ls", "ls", "document", "92008102400", sheet) });
}

export function keynote({ isBlank = false } = {}) {
  const corners = "M 0 0 L 300 0 L 300 60 L 0 60 Z";
  const path = `<sf:path><sf:bezier-path><sf:bezier sfa:ID="b" sfa:path="${corners}"/></sf:bezier-path></sf:path>`;
  const shape = `<sf:shape>${IWORK_PLACE}${path}<sf:text>${iworkText("Quarterly report")}</sf:text></sf:shape>`;
  const slides = `<key:size sfa:w="400" sfa:h="300"/><key:slide-list><key:slide><key:page><sf:layers><sf:layer>
    <sf:drawables>${isBlank ? "" : shape}</sf:drawables></sf:layer></sf:layers></key:page></key:slide></key:slide-list>`;
  return zipOf({ "index.apxl": iworkRoot("key", "keynote2", "presentation", "92008102400", slides) });
}

export function vsdx() {
  const relation = "http://schemas.microsoft.com/visio/2010/relationships";
  const spaces = `xmlns="http://schemas.microsoft.com/office/visio/2012/main" xmlns:r="${OFFICE_RELATION}"`;
  const cells = (values) =>
    Object.entries(values)
      .map(([name, value]) => `<Cell N="${name}" V="${value}"/>`)
      .join("");
  const sheet = `<PageSheet>${cells({ PageWidth: 4, PageHeight: 2, PageScale: 1, DrawingScale: 1 })}</PageSheet>`;
  const place = cells({ PinX: 2, PinY: 1, Width: 3, Height: 1, LocPinX: 1.5, LocPinY: 0.5 });
  return zipOf({
    "[Content_Types].xml": contentTypes("visio/document.xml", "application/vnd.ms-visio.drawing.main+xml"),
    "_rels/.rels": relations(`${relation}/document`, "visio/document.xml"),
    "visio/document.xml": `<VisioDocument ${spaces}></VisioDocument>`,
    "visio/_rels/document.xml.rels": relations(`${relation}/pages`, "pages/pages.xml"),
    "visio/pages/pages.xml": `<Pages ${spaces}><Page ID="0" Name="Plan">${sheet}<Rel r:id="rId1"/></Page></Pages>`,
    "visio/pages/_rels/pages.xml.rels": relations(`${relation}/page`, "page1.xml"),
    "visio/pages/page1.xml": `<PageContents ${spaces}><Shapes><Shape ID="1" Type="Shape">${place}<Text>Quarterly report</Text></Shape></Shapes></PageContents>`,
  });
}

/** A picture of 3 by 1 inches. */
export function wmf() {
  const record = (type, ...parts) => bytes(u32(3 + bytes(...parts).length / 2), u16(type), ...parts);
  const records = bytes(
    record(0x20b, u16(0, 0)),
    record(0x20c, u16(100, 300)),
    record(0x2fb, u16(-30, 0, 0, 0, 400), Buffer.alloc(8), "Arial\0"),
    record(0x12d, u16(0)),
    record(0x521, u16(10), "Quarterly ", u16(30, 20)),
    record(0),
  );
  const place = bytes(u32(0x9ac6cdd7), u16(0, 0, 0, 300, 100, 100), u32(0), u16(0x5711 ^ 300));
  return bytes(place, u16(1, 9, 0x300), u32(9 + records.length / 2), u16(1), u32(20), u16(0), records);
}

/** The same picture. */
export function emf() {
  const record = (type, ...parts) => bytes(u32(type, 8 + bytes(...parts).length), ...parts);
  const wide = (text) => Buffer.from(text, "utf16le");
  const bounds = u32(0, 0, 299, 99);
  const records = bytes(
    record(82, u32(1, -30, 0, 0, 0, 400), Buffer.alloc(8), wide("Arial".padEnd(32, "\0"))),
    record(37, u32(1)),
    record(84, bounds, u32(1, 0, 0, 20, 30, 10, 76, 0), bounds, u32(0), wide("Quarterly ")),
    record(14, u32(0, 16, 20)),
  );
  const sizes = bytes(u32(0x10000, 88 + records.length, 5), u16(2, 0), u32(0, 0, 0, 1000, 1000, 254, 254));
  return bytes(record(1, bounds, u32(0, 0, 7620, 2540), " EMF", sizes), records);
}

/** `chapters` maps each path to the whole of its XHTML, in reading order. `files` are the book's other files. */
export function epub(chapters, files = {}) {
  const paths = Object.keys(chapters);
  const items = paths.map(
    (path, id) => `<item id="c${id}" href="${encodeURI(path)}" media-type="application/xhtml+xml"/>`,
  );
  const spine = paths.map((_, id) => `<itemref idref="c${id}"/>`);
  const held = Object.entries(chapters).filter(([, xhtml]) => xhtml !== undefined);
  return zipOf({
    mimetype: "application/epub+zip",
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>',
    "book/content.opf": `<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/" unique-identifier="id">
      <metadata><dc:title>A book</dc:title><dc:identifier id="id">urn:x:1</dc:identifier></metadata>
      <manifest>${items.toReversed().join("")}</manifest><spine>${spine.join("")}</spine></package>`,
    ...Object.fromEntries(held.toReversed().map(([path, xhtml]) => [`book/${path}`, xhtml])),
    ...files,
  });
}

export const xhtml = (body, head = "") =>
  `<?xml version="1.0" encoding="UTF-8"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>${head}</head><body>${body}</body></html>`;
