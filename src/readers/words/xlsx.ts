import { type Area, columnNumber, isInAny, parseAreas, VOLATILE } from "./cells";
import { isTrue, readShapes } from "./drawingml";
import { child, type Element, findAll, type Parts, partsOfType, textOf } from "./parts";
import { type Place, type Reading, unsure } from "./reading";

const WORKBOOK = "xl/workbook.xml";

type Workbook = {
  strings: string[];
  /** For each cell style, whether its number format shows something else in place of text. */
  replacesText: boolean[];
  keepsResults: boolean;
};

/** Leaves out the phonetic guide, which is a child of another name. */
function stringOf(item: Element | undefined): string {
  const runs = [item, ...findAll(item, "r")].map((each) => textOf(child(each, "t")));
  return runs.join("").replace(/_x([\dA-F]{4})_/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

function stylesThatReplaceText(styles: Element): boolean[] {
  const replacing = findAll(styles, "numFmt")
    .filter(({ attributes }) => /^([^;]*;){3}[^@]*$/.test(attributes.formatCode ?? ""))
    .map(({ attributes }) => attributes.numFmtId);
  return findAll(findAll(styles, "cellXfs")[0], "xf").map(({ attributes }) => replacing.includes(attributes.numFmtId));
}

/** A number is compared only where no format can change its digits. */
function shownText(cell: Element, { strings }: Workbook): string {
  const { t: type = "n", s: style = "0" } = cell.attributes;
  const value = textOf(child(cell, "v"));
  if (type === "s") return strings[Number(value)] ?? "";
  if (type === "inlineStr") return stringOf(child(cell, "is"));
  return type === "str" || (type === "n" && style === "0" && /^\d{1,6}$/.test(value)) ? value : "";
}

function readCells(sheet: Element, workbook: Workbook, printed: Area[], place: Place, reading: Reading): void {
  const hiddenColumns = findAll(sheet, "col")
    .filter(({ attributes }) => isTrue(attributes.hidden) || Number(attributes.width) < 2)
    .map(({ attributes }) => ({
      top: 0,
      bottom: Infinity,
      left: Number(attributes.min),
      right: Number(attributes.max),
    }));
  const merged = findAll(sheet, "mergeCell").flatMap(({ attributes }) => parseAreas(attributes.ref ?? ""));
  let row = 0;
  for (const rowElement of findAll(sheet, "row")) {
    row = Number(rowElement.attributes.r ?? row + 1);
    const isRowHidden = isTrue(rowElement.attributes.hidden) || Number(rowElement.attributes.ht) < 2;
    const mergedHere = merged.filter(({ top, bottom }) => row >= top && row <= bottom);
    let column = 0;
    for (const cell of findAll(rowElement, "c")) {
      column = columnNumber(cell.attributes.r?.replace(/\d+/, "") ?? "") || column + 1;
      const text = shownText(cell, workbook);
      if (!text) continue;
      const isCovered = mergedHere.some(
        ({ top, left, right }) => column >= left && column <= right && (row > top || column > left),
      );
      const mayChange = !workbook.keepsResults && child(cell, "f");
      const isUnsure = isCovered || mayChange || workbook.replacesText[Number(cell.attributes.s)];
      const isOutside = printed.length > 0 && !isInAny(printed, row, column);
      const unprinted = place.unprinted || isRowHidden || isOutside || isInAny(hiddenColumns, row, column);
      reading.passages.push({ ...(isUnsure ? unsure(place) : place), unprinted, text });
    }
  }
}

export async function readXlsx(parts: Parts, reading: Reading): Promise<void> {
  const book = await parts.tree(WORKBOOK);
  const relations = await parts.relations(WORKBOOK);
  const listed = findAll(book, "sheet");
  const strings = findAll(await parts.tree(partsOfType(relations, "sharedStrings")[0]), "si").map(stringOf);
  const replacesText = stylesThatReplaceText(await parts.tree(partsOfType(relations, "styles")[0]));
  const sheets = [];
  for (const { attributes } of listed) {
    const part = relations.get(attributes["r:id"] ?? "")?.part ?? "";
    sheets.push({ attributes, part, tree: await parts.tree(part) });
  }
  const isVolatile = sheets.some(({ tree }) => findAll(tree, "f").some((formula) => VOLATILE.test(textOf(formula))));
  const workbook = { strings, replacesText, keepsResults: !isVolatile && !reading.isPartial };
  const printAreas = findAll(book, "definedName").filter(({ attributes }) => attributes.name === "_xlnm.Print_Area");
  if (listed.length > 0) reading.sheets = listed.length;

  for (const [index, { attributes, part, tree }] of sheets.entries()) {
    const printed = parseAreas(textOf(printAreas.find((area) => Number(area.attributes.localSheetId) === index)));
    const unprinted = /hidden/i.test(attributes.state ?? "");
    const place: Place = { where: `sheet "${attributes.name}"`, kind: "cell", visibility: "shown", unprinted };
    readCells(tree, workbook, printed, place, reading);
    if (findAll(tree, "drawing").length === 0) continue;
    for (const drawing of partsOfType(await parts.relations(part), "drawing")) {
      const shapes: Place = { ...place, kind: "shape", unprinted: unprinted || printed.length > 0 };
      readShapes(await parts.tree(drawing), shapes, reading);
      const newerCharts = partsOfType(await parts.relations(drawing), "chartEx").length;
      reading.newerCharts = (reading.newerCharts ?? 0) + newerCharts;
    }
  }
}
