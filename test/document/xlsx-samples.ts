import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { columnLetters } from "../../src/engines/tables/worker/xlsx/parts";
import { tempDir } from "../support/folders";

// Random workbooks that hold what convertd reads without LibreOffice.

const FORMATS = {
  number: [
    ...[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 37, 38, 39, 40, 41, 42, 43, 44, 48, 49],
    ...["General", "@", "00000", "0.0%", "[$-407]#,##0.00", '#,##0.00\\ "€"', "[$€-407] #,##0.00;[Red]-#,##0.00"],
    ...['0.0 "days"', "0;(0);", '_-* #,##0.00_-;\\-* #,##0.00_-;_-* "-"??_-;_-@_-', "0.###"],
  ],
  date: [
    ...[14, 15, 16, 17, 22, "yyyy\\-mm\\-dd", "yyyy-mm-dd h:mm:ss", "dd/mm/yyyy;@", "[$-409]mmmm d, yyyy", "yyyy"],
    ...["[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "m/d/yy h:mm AM/PM", "DD.MM.YYYY", 'yyyy"年"m"月"d"日"'],
  ],
  time: [18, 19, 20, 21, 45, 46, 47, "hh:mm", "[h]:mm", "[$-F400]h:mm:ss\\ AM/PM"],
  text: [0, 49, 4, 14, "dd/mm/yyyy;@", "00000"],
  unusual: ["00.0", "#.##", ";;;", "[$-1070000]d/m/yy", '"TRUE";"TRUE";"FALSE"', "[>5]0;yyyy", '"0"0', '"Mr "@'],
};
const ALL_FORMATS = [...new Set(Object.values(FORMATS).flat())];

export const UNUSUAL_FORMATS = FORMATS.unusual;
export const styleOf = (format) => ALL_FORMATS.indexOf(format);

const styles = (kind) => fc.constantFrom(...FORMATS[kind].map(styleOf));
const between = (min, max) => fc.noBias(fc.integer({ min, max }));
/** Programs store a number with 15, 16 or 17 digits. */
const stored = (numbers) =>
  fc.tuple(numbers, between(15, 17)).map(([number, digits]) => (digits === 17 ? number : +number.toPrecision(digits)));
const seconds = fc.oneof(
  fc.constant(0),
  between(0, 86_399),
  between(0, 23).map((hours) => hours * 3600),
);

const VALUES = {
  number: fc.oneof(
    between(-2, 120),
    between(-1e9, 1e9).map((cents) => cents / 100),
    stored(fc.tuple(between(1e6, 1e9), between(-7, 7)).map(([whole, power]) => (whole / 997) * 10 ** power)),
  ),
  date: stored(fc.tuple(between(61, 80_000), seconds).map(([day, second]) => day + second / 86_400)),
  time: fc.tuple(fc.constantFrom(0, 0, 0, 1, 3), seconds).map(([days, second]) => days + second / 86_400),
};

const PIECES = [..."aB7é東😀 ,;\"'=-+@", "&amp;", "&lt;", "\n", "_x000D_\n", "_x005F_x0041_z", "2024-03-04", "007"];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(""));
const plain = texts.map((text) => `<t xml:space="preserve">${text}</t>`);
const rich = texts.map(
  (text) => `<r><t>a</t></r><r><rPr><b/></rPr><t>${text}</t></r><rPh sb="0" eb="1"><t>x</t></rPh>`,
);
const item = fc.oneof(plain, plain, rich, fc.constantFrom("<t>a\tb</t>", "<t><![CDATA[a<b]]></t>"));

const cell = fc.oneof(
  ...Object.entries(VALUES).map(([kind, values]) =>
    fc.tuple(styles(kind), values, between(0, 5)).map(([style, value, dice]) => ({
      style,
      xml: `${dice === 0 ? `<f>${value}+0</f>` : ""}<v>${value}</v>`,
    })),
  ),
  fc.record({ style: styles("text"), shared: item }),
  fc.record({ style: styles("text"), type: fc.constant("inlineStr"), xml: item.map((xml) => `<is>${xml}</is>`) }),
  fc.constantFrom(
    { style: 0, type: "b", xml: "<v>1</v>" },
    { style: 0, type: "b", xml: "<v>0</v>" },
    { style: 0, type: "e", xml: "<v>#N/A</v>" },
    { style: 0, type: "str", xml: '<f>"a "&amp;"b"</f><v>a b</v>' },
    { style: 0, type: "str", xml: '<f>""</f><v></v>' },
    { style: 0, xml: "<f>DATE(2024,3,4)</f><v>45355</v>" },
    { style: 0, xml: "<f>1-1</f><v>0</v>" },
    { style: 0, xml: "<f>_xlfn.GROUPBY(1)</f><v>5</v>" },
    { style: styleOf(14), xml: "" },
  ),
);

/** A row of these takes the reader's quick way. */
const plainCell = cell.filter(({ type, xml = "" }) => type !== "inlineStr" && type !== "e" && !xml.includes("<f>"));
const cellsOf = (kind) => fc.array(fc.option(kind), { maxLength: 9, size: "max" });

const rarely = between(0, 9).map((dice) => dice === 0);
const row = fc.record({
  isSkipped: rarely,
  hidden: rarely,
  cells: fc.oneof(cellsOf(cell), cellsOf(plainCell)),
});

/** Gives `{ rows, strings }`: a sheet's `sheetData`, and the shared strings that it uses. */
export async function randomRows(seed, count, withBooleans = true) {
  const strings = [];
  function cellXml({ style, type = "n", xml, shared }, name) {
    if (type === "b" && !withBooleans) return "";
    if (shared === undefined) return `<c r="${name}" s="${style}" t="${type}">${xml}</c>`;
    return `<c r="${name}" s="${style}" t="s"><v>${strings.push(shared) - 1}</v></c>`;
  }
  const rows = (await fc.sample(row, { seed, numRuns: count })).map(({ isSkipped, hidden, cells }, at) => {
    const xml = cells.map((each, column) => (each ? cellXml(each, columnLetters(column) + (at + 1)) : ""));
    return isSkipped ? "" : `<row r="${at + 1}" hidden="${hidden}">${xml.join("")}</row>`;
  });
  return { rows: `<sheetData>${rows.join("")}</sheetData>`, strings };
}

/** An xlsx as Excel writes it. `forOffice` only declares another encoding, which convertd leaves to LibreOffice. */
export function excelWorkbook({ sheets, strings = [], states = [], settings = "", forOffice = false }) {
  const base = "http://schemas.openxmlformats.org";
  const [main, relation] = [`xmlns="${base}/spreadsheetml/2006/main"`, `${base}/officeDocument/2006/relationships`];
  const links = (pairs) =>
    `<Relationships xmlns="${base}/package/2006/relationships">${pairs.map(([type, target], at) => `<Relationship Id="r${at}" Type="${relation}/${type}" Target="${target}"/>`).join("")}</Relationships>`;
  const idOf = (format, at) => (typeof format === "number" ? format : 164 + at);
  const codes = ALL_FORMATS.map((format, at) =>
    typeof format === "number" ? "" : `<numFmt numFmtId="${idOf(format, at)}" formatCode="${Bun.escapeHTML(format)}"/>`,
  );
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${base}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/xl/workbook.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
    "_rels/.rels": links([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": links([
      ...sheets.map((_, at) => ["worksheet", `worksheets/s${at}.xml`]),
      ["styles", "styles.xml"],
      ["sharedStrings", "/xl/sharedStrings.xml"],
    ]),
    "xl/workbook.xml": `<?xml version="1.0" encoding="${forOffice ? "ISO-8859-1" : "UTF-8"}"?><workbook ${main} xmlns:r="${relation}"><fileVersion appName="xl"/><workbookPr ${settings}/><sheets>${sheets.map((_, at) => `<sheet name="Tab${at}" state="${states[at] ?? "visible"}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets><calcPr calcId="191029"/></workbook>`,
    "xl/styles.xml": `<styleSheet ${main}><numFmts>${codes.join("")}</numFmts><fonts><font><sz val="11"/></font></fonts><cellStyleXfs><xf/></cellStyleXfs><cellXfs>${ALL_FORMATS.map((format, at) => `<xf numFmtId="${idOf(format, at)}" xfId="0"/>`).join("")}</cellXfs></styleSheet>`,
    "xl/sharedStrings.xml": `<sst ${main}>${strings.map((xml) => `<si>${xml}</si>`).join("")}</sst>`,
    ...Object.fromEntries(
      sheets.map((xml, at) => [`xl/worksheets/s${at}.xml`, `<worksheet ${main}>${xml}</worksheet>`]),
    ),
  };
  const path = join(tempDir("xlsx"), "book.xlsx");
  writeFileSync(path, zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))));
  return path;
}
