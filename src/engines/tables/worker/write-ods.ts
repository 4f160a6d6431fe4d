import { createReadStream, createWriteStream } from "node:fs";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { WorkerJob } from "../../../system/own-workers";
import { readNumber, type WrittenNumber } from "./numbers";
import type { CsvTable } from "./read-csv";
import { MAX_WIDTH, type Survey, textWidth, WIDEST_CHARACTER } from "./survey";
import { writePieces } from "./write-file";

const NAMESPACES = Object.entries({
  office: "office",
  table: "table",
  text: "text",
  style: "style",
  number: "datastyle",
  fo: "xsl-fo-compatible",
})
  .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(" ");

/** The name of the sheet that delimited text becomes. */
export const ONLY_SHEET = "Sheet1";

export const FONT_POINTS = 10;
const NOT_IN_XML = /[^\t\n\x20-\ufffd\u{10000}-\u{10ffff}]/gu;

/** The width of a column for text of that many ems. */
export const columnPoints = (width: number): number => Math.ceil((width + 1) * FONT_POINTS);

/** Without the control characters that a spreadsheet cannot hold. */
export const storableText = (cell: string): string =>
  /[^ -\ufffd]/.test(cell) ? cell.replace(/[\v\f]/g, "\n").replace(NOT_IN_XML, "") : cell;

export const needsWrapping = (text: string): boolean =>
  text.includes("\n") || (text.length * WIDEST_CHARACTER > MAX_WIDTH && textWidth(text) > MAX_WIDTH);

export function warnOfControls(job: WorkerJob): void {
  job.warn("input_repaired", "Control characters that a spreadsheet cannot hold were removed.");
}

function paragraphs(text: string): string {
  const markup = Bun.escapeHTML(text)
    .replace(/(?<=^|\s) +/g, (spaces) => `<text:s text:c="${spaces.length}"/>`)
    .replaceAll("\t", "&#9;")
    .replaceAll("\n", "</text:p><text:p>");
  return `<text:p>${markup}</text:p>`;
}

function numberStyle(name: string, { decimals, grouped, locale }: WrittenNumber): string {
  const [language, country] = locale.split("-");
  return `<number:number-style style:name="f${name}" number:language="${language}" number:country="${country}">
<number:number number:decimal-places="${decimals}" number:min-decimal-places="${decimals}" number:min-integer-digits="1" number:grouping="${grouped}"/>
</number:number-style><style:style style:name="${name}" style:family="table-cell" style:parent-style-name="Default" style:data-style-name="f${name}"/>`;
}

function head({ columns }: Survey, numberStyles: Iterable<string>): string {
  const columnStyles = columns.map(
    ({ width }, index) => `<style:style style:name="c${index}" style:family="table-column">
<style:table-column-properties style:column-width="${columnPoints(width)}pt"/></style:style>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${NAMESPACES} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:styles><style:style style:name="Default" style:family="table-cell">
<style:table-cell-properties style:vertical-align="top" fo:padding-left="3pt" fo:padding-right="3pt" fo:padding-top="1pt" fo:padding-bottom="1pt"/>
<style:text-properties fo:font-size="${FONT_POINTS}pt"/></style:style></office:styles>
<office:automatic-styles>${columnStyles.join("")}${[...numberStyles].join("")}
<style:style style:name="wrap" style:family="table-cell" style:parent-style-name="Default"><style:table-cell-properties fo:wrap-option="wrap"/></style:style>
<style:page-layout style:name="page"/></office:automatic-styles>
<office:master-styles><style:master-page style:name="Default" style:page-layout-name="page">
<style:header style:display="false"/><style:footer style:display="false"/></style:master-page></office:master-styles>
<office:body><office:spreadsheet><table:table table:name="${ONLY_SHEET}">
${columns.map((_, index) => `<table:table-column table:style-name="c${index}"/>`).join("")}`;
}

/** Writes a flat ODS in which every cell states its type, so that LibreOffice guesses nothing. */
export async function writeFlatOds(job: WorkerJob, table: CsvTable, survey: Survey): Promise<void> {
  const styles = new Map<string, string>();
  let stripped = false;

  function cellXml(cell: string, index: number): string {
    if (cell === "") return "<table:table-cell/>";
    const number = readNumber(cell, survey.columns[index]?.mark, table.delimiter);
    if (number) {
      const name = `n${number.locale}${number.decimals}${number.grouped ? "g" : ""}`;
      if (!styles.has(name)) styles.set(name, numberStyle(name, number));
      return `<table:table-cell table:style-name="${name}" office:value-type="float" office:value="${number.value}"/>`;
    }
    const text = storableText(cell);
    stripped ||= text.length < cell.length;
    const style = needsWrapping(text) ? ' table:style-name="wrap"' : "";
    return `<table:table-cell${style} office:value-type="string">${paragraphs(text)}</table:table-cell>`;
  }

  async function* body(): AsyncGenerator<string> {
    for await (const row of table.rows()) yield `<table:table-row>${row.map(cellXml).join("")}</table:table-row>\n`;
    yield "</table:table></office:spreadsheet></office:body></office:document>";
  }

  // The styles come first in the file, but are known only after the last row.
  const rows = join(job.folder, "rows.xml");
  await writePieces(rows, body());
  await appendFile(job.output, head(survey, styles.values()));
  await pipeline(createReadStream(rows), createWriteStream(job.output, { flags: "a" }));
  if (stripped) warnOfControls(job);
}
