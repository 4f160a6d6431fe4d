import type { Feed } from "./package";
import type { SheetReader } from "./sheet";

// Nearly all rows of a large sheet are spelled in one plain way, which patterns read several times as quickly as the
// XML parser does. Any other row goes to the parser.

const ROW_END = "</row>";
const ROW_START = /\s*<row((?: [a-z][\w:]*="[\w .:-]*")*)>/y;
const ATTRIBUTE = / ([\w:]+)="([^"]*)"/g;
const CELL = /<c r="([A-Z]+\d+)"(?: s="(\d+)")?(?: t="([a-z])")?(?:\/>|><v>([-+.\dEe]+)<\/v><\/c>)/y;
/** A longer row is not waited for. */
const LONGEST_ROW = 65_536;

/** Reads the row between two places, unless it is not plain. */
function readPlainRow(xml: string, start: number, end: number, reader: SheetReader): boolean {
  ROW_START.lastIndex = start;
  const tag = ROW_START.exec(xml);
  if (!tag) return false;
  const cells: RegExpExecArray[] = [];
  for (CELL.lastIndex = ROW_START.lastIndex; CELL.lastIndex < end; ) {
    const cell = CELL.exec(xml);
    if (!cell) return false;
    cells.push(cell);
  }
  const attributes: Record<string, string | undefined> = {};
  const listed = tag[1] ?? "";
  for (let found = ATTRIBUTE.exec(listed); found; found = ATTRIBUTE.exec(listed)) attributes[found[1] ?? ""] = found[2];
  reader.startRow(attributes);
  for (const cell of cells) reader.endCell(reader.startCell(cell[1], cell[2], cell[3], cell[4]));
  reader.endRow();
  return true;
}

/** Stands between a sheet's text and `parse`. */
export function skippingPlainRows(reader: SheetReader, parse: (xml: string) => void): Feed {
  let held = "";
  let isBetweenRows = false;
  return (piece, isLast) => {
    const xml = held + piece;
    let start = 0;
    for (let end = xml.indexOf(ROW_END); end >= 0; end = xml.indexOf(ROW_END, start)) {
      if (!isBetweenRows || !readPlainRow(xml, start, end, reader)) {
        parse(xml.slice(start, end));
        // In a comment, these characters end no row.
        const wasInRow = reader.isInRow;
        parse(ROW_END);
        isBetweenRows = wasInRow && !reader.isInRow;
      }
      start = end + ROW_END.length;
    }
    held = xml.slice(start);
    if (!isLast && held.length <= LONGEST_ROW) return;
    parse(held);
    held = "";
    isBetweenRows = false;
  };
}
