import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempDir } from "./folders";
import { tool } from "./tools";

/** An xlsx as a script writes it. Cell styles: 1 date, 2 money, 3 date and time, 4 postcode, 5 time, 6 hours, 7 hidden. */
export function workbook(sheets, calculation = "", { states = [], names = "", settings = "" } = {}) {
  const base = "http://schemas.openxmlformats.org";
  const [main, relation] = [`xmlns="${base}/spreadsheetml/2006/main"`, `${base}/officeDocument/2006/relationships`];
  const links = (pairs) =>
    `<Relationships xmlns="${base}/package/2006/relationships">${pairs.map(([type, target], at) => `<Relationship Id="r${at}" Type="${relation}/${type}" Target="${target}"/>`).join("")}</Relationships>`;
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${base}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/xl/workbook.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
    "_rels/.rels": links([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": links([
      ...sheets.map((_, at) => ["worksheet", `s${at}.xml`]),
      ["styles", "styles.xml"],
    ]),
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${relation}"><fileVersion appName="xl"/><workbookPr ${settings}/><sheets>${sheets.map((_, at) => `<sheet name="Tab${at}" state="${states[at] ?? "visible"}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets><definedNames>${names}</definedNames><calcPr calcId="1" ${calculation}/></workbook>`,
    "xl/styles.xml": `<styleSheet ${main}><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode=";;;"/></numFmts><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts><cellStyleXfs><xf/></cellStyleXfs><cellXfs>${[0, 14, 4, 22, 164, 21, 46, 165].map((id) => `<xf numFmtId="${id}" xfId="0" applyNumberFormat="1"/>`).join("")}</cellXfs></styleSheet>`,
    ...Object.fromEntries(sheets.map((xml, at) => [`xl/s${at}.xml`, `<worksheet ${main}>${xml}</worksheet>`])),
  };
  const folder = tempDir("xlsx");
  for (const [name, xml] of Object.entries(parts)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), xml);
  }
  const path = join(tempDir("sheet"), "book.xlsx");
  tool("bsdtar", "--format=zip", "-cf", path, "-C", folder, "[Content_Types].xml", "_rels", "xl");
  return path;
}

export const row = (...cells) => `<sheetData><row>${cells.join("")}</row></sheetData>`;
export const word = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
export const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
