import type { WrittenNumber } from "../numbers";
import type { Survey } from "../survey";
import { columnPoints, FONT_POINTS, ONLY_SHEET } from "../write-ods";
import { LINE_HEIGHTS } from "./row-height";

// The XML of a workbook with one sheet, but for its cells.

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';

export const SPREADSHEET_NAMESPACE = `${SCHEMAS}/spreadsheetml/2006/main`;

/** A column's width counts in digits of the usual font. */
const POINTS_PER_DIGIT = 5.55;
/** Those below are built in. */
const FIRST_FORMAT_ID = 164;
const LOCALE_IDS: Record<string, string> = { "en-US": "409", "de-DE": "407", "fr-FR": "40C", "de-CH": "807" };

export const TEXT_STYLE = 0;
export const WRAPPING_STYLE = 1;
export const FIRST_NUMBER_STYLE = 2;

function relationships(...links: [type: string, target: string][]): string {
  const listed = links.map(
    ([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
  );
  return `${DECLARATION}<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${listed.join("")}</Relationships>`;
}

export const FIXED_PARTS: Record<string, string> = {
  "[Content_Types].xml": `${DECLARATION}<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="${MEDIA_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${MEDIA_TYPE}.worksheet+xml"/>
<Override PartName="/xl/styles.xml" ContentType="${MEDIA_TYPE}.styles+xml"/>
<Override PartName="/xl/sharedStrings.xml" ContentType="${MEDIA_TYPE}.sharedStrings+xml"/></Types>`,
  "_rels/.rels": relationships(["officeDocument", "xl/workbook.xml"]),
  "xl/workbook.xml": `${DECLARATION}<workbook xmlns="${SPREADSHEET_NAMESPACE}" xmlns:r="${RELATIONS}">
<bookViews><workbookView/></bookViews><sheets><sheet name="${ONLY_SHEET}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
  "xl/_rels/workbook.xml.rels": relationships(
    ["worksheet", "worksheets/sheet1.xml"],
    ["styles", "styles.xml"],
    ["sharedStrings", "sharedStrings.xml"],
  ),
};

export const STRINGS_START = `${DECLARATION}<sst xmlns="${SPREADSHEET_NAMESPACE}">`;
export const STRINGS_END = "</sst>";

/** `index` counts from 0. */
export function columnLetters(index: number): string {
  const letter = String.fromCharCode(65 + (index % 26));
  return index < 26 ? letter : columnLetters(Math.floor(index / 26) - 1) + letter;
}

export function sheetStart({ columns, rows }: Survey): string {
  const widths = columns.map(({ width }, at) => {
    const digits = (columnPoints(width) / POINTS_PER_DIGIT).toFixed(2);
    return `<col min="${at + 1}" max="${at + 1}" width="${digits}" customWidth="1" style="${TEXT_STYLE}"/>`;
  });
  return `${DECLARATION}<worksheet xmlns="${SPREADSHEET_NAMESPACE}">
<dimension ref="A1:${columnLetters(columns.length - 1)}${rows}"/><sheetFormatPr defaultRowHeight="${LINE_HEIGHTS.usual}"/>
<cols>${widths.join("")}</cols><sheetData>`;
}

export const SHEET_END = `</sheetData>
<pageMargins left="0.7875" right="0.7875" top="0.7875" bottom="0.7875" header="0.5" footer="0.5"/></worksheet>`;

/** Prints a number as it was written. */
function formatCode({ locale, grouped, decimals }: WrittenNumber): string {
  return `[$-${LOCALE_IDS[locale]}]${grouped ? "#,##0" : "0"}${decimals > 0 ? "." : ""}${"0".repeat(decimals)}`;
}

function cellStyle(formatId: number, wraps = false): string {
  const uses = 'fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1"';
  return `<xf numFmtId="${formatId}" ${uses}><alignment vertical="top" wrapText="${Number(wraps)}"/></xf>`;
}

/** `examples` has one number for each style from `FIRST_NUMBER_STYLE` on. */
export function stylesPart(examples: readonly WrittenNumber[]): string {
  const formats = examples.map(
    (number, at) => `<numFmt numFmtId="${FIRST_FORMAT_ID + at}" formatCode="${formatCode(number)}"/>`,
  );
  const styles = [cellStyle(0), cellStyle(0, true), ...examples.map((_, at) => cellStyle(FIRST_FORMAT_ID + at))];
  return `${DECLARATION}<styleSheet xmlns="${SPREADSHEET_NAMESPACE}">
${formats.length > 0 ? `<numFmts count="${formats.length}">${formats.join("")}</numFmts>` : ""}
<fonts count="1"><font><sz val="${FONT_POINTS}"/><name val="Arial"/><family val="2"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="${styles.length}">${styles.join("")}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;
}
