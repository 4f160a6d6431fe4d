import { type Area, isInAny, parseAreas, VOLATILE } from "./cells";
import { child, type Element, findAll, type Parts, textOf } from "./parts";
import { addText, BODY, endLine, hidden, type Place, type Reading, SYMBOL_FONT, unsure, within } from "./reading";

type Walk = {
  reading: Reading;
  styles: Map<string, Element>;
  /** The names of the layers that are not always shown. */
  hiddenLayers: Set<string>;
  /** The folders of the embedded objects, and where each stands. */
  objects: { folder: string; place: Place }[];
};

/** Any other element inside a paragraph is a field or a mark, whose text may rightly change. */
const PLAIN_INLINE = /^(text:(span|a|meta|ruby|ruby-base|note|text-input)|draw:.*)$/;
const NOT_SHOWN =
  /^(text:(tracked-changes|note-citation|number|.*-source)|\w+:annotation|office:(forms|binary-data)|presentation:notes|table:covered-table-cell|svg:(title|desc))$/;
const LONGEST_STYLE_CHAIN = 20;

function styleSetting({ styles }: Walk, name: string | undefined, group: string, setting: string): string | undefined {
  let style = styles.get(name ?? "");
  for (let depth = 0; style && depth < LONGEST_STYLE_CHAIN; depth++) {
    const value = child(style, `style:${group}-properties`)?.attributes[setting];
    if (value !== undefined) return value;
    style = styles.get(style.attributes["style:parent-style-name"] ?? "");
  }
  return undefined;
}

function placeOf(walk: Walk, element: Element, place: Place): Place {
  const { name, attributes } = element;
  if (NOT_SHOWN.test(name) || attributes["presentation:placeholder"] === "true") return unsure(place);
  if (attributes["draw:display"] || child(element, "text:hidden-paragraph")) return unsure(place);
  if (attributes["drawooo:display"] || walk.hiddenLayers.has(attributes["draw:layer"] ?? "")) return unsure(place);
  if (child(element, "draw:enhanced-geometry")?.attributes["draw:text-path"] === "true") return unsure(place);
  if (name === "text:note-body") return within(place, "the notes", "body");
  if (name.startsWith("draw:")) return place.where === BODY.where ? within(place, "a text box", "shape") : place;
  const style = attributes["text:style-name"];
  const display = attributes["text:display"] ?? styleSetting(walk, style, "text", "text:display");
  if (display === "none") return hidden(place);
  if (display === "condition" || (display === "true" && place.visibility === "hidden")) return unsure(place);
  return SYMBOL_FONT.test(styleSetting(walk, style, "text", "style:font-name") ?? "") ? unsure(place) : place;
}

function visit(walk: Walk, element: Element, outer: Place, inParagraph = false): void {
  const { name, attributes } = element;
  const place = placeOf(walk, element, outer);
  if (name === "draw:object") walk.objects.push({ folder: attributes["xlink:href"] ?? "", place });
  const isParagraph = name === "text:p" || name === "text:h";
  const isField = inParagraph && !PLAIN_INLINE.test(name);
  const holdsText = isParagraph || (inParagraph && name.startsWith("text:") && name !== "text:note");
  const staysInWord = name === "text:span" || /bookmark|soft-page-break/.test(name);
  if (!staysInWord) endLine(walk.reading);
  for (const each of element.children) {
    if (typeof each !== "string") visit(walk, each, isField ? unsure(place) : place, holdsText);
    else if (holdsText) addText(walk.reading, isField ? unsure(place) : place, each);
  }
  if (!staysInWord) endLine(walk.reading);
}

const repeats = (element: Element, what: string): number =>
  Number(element.attributes[`table:number-${what}-repeated`] ?? 1);

const isCollapsed = ({ attributes }: Element): boolean => (attributes["table:visibility"] ?? "visible") !== "visible";

function hiddenColumnsOf(sheet: Element): Area[] {
  let right = 0;
  return findAll(sheet, "table:table-column").flatMap((column) => {
    const left = right + 1;
    right += repeats(column, "columns");
    return isCollapsed(column) ? { top: 0, bottom: Number.POSITIVE_INFINITY, left, right } : [];
  });
}

function readSheet(walk: Walk, sheet: Element, isUnprinted: boolean, keepsResults: boolean): void {
  const where = `sheet "${sheet.attributes["table:name"]}"`;
  const printed = parseAreas(sheet.attributes["table:print-ranges"] ?? "");
  const hiddenColumns = hiddenColumnsOf(sheet);
  const shapes = child(sheet, "table:shapes");
  const shapesUnprinted = isUnprinted || printed.length > 0;
  if (shapes) visit(walk, shapes, { where, kind: "shape", visibility: "shown", unprinted: shapesUnprinted });
  let row = 1;
  for (const rowElement of findAll(sheet, "table:table-row")) {
    let column = 1;
    for (const cell of rowElement.children) {
      if (typeof cell === "string") continue;
      if (cell.children.length > 0) {
        const { "office:value-type": type, "table:formula": formula } = cell.attributes;
        const isSettled = type === "string" && (keepsResults || !formula);
        const isOutside = printed.length > 0 && !isInAny(printed, row, column);
        const unprinted = isUnprinted || isOutside || isCollapsed(rowElement) || isInAny(hiddenColumns, row, column);
        const place: Place = { where, kind: "cell", visibility: isSettled ? "shown" : "unsure", unprinted };
        // Each cell is a passage of its own.
        walk.reading.passages.push({ ...place, text: "" });
        visit(walk, cell, place);
      }
      column += repeats(cell, "columns");
    }
    row += repeats(rowElement, "rows");
  }
}

function readSheets(walk: Walk, workbook: Element): void {
  const sheets = findAll(workbook, "table:table");
  const cells = findAll(workbook, "table:table-cell");
  const isVolatile = cells.some(({ attributes }) => VOLATILE.test(attributes["table:formula"] ?? ""));
  // Once a sheet of an ods has a print range, those without one are not printed.
  const hasRanges = sheets.some(({ attributes }) => attributes["table:print-ranges"]);
  walk.reading.sheets = sheets.length;
  for (const sheet of sheets) {
    const { "table:style-name": style, "table:print": prints, "table:print-ranges": ranges } = sheet.attributes;
    const isHidden = styleSetting(walk, style, "table", "table:display") === "false";
    readSheet(walk, sheet, isHidden || prints === "false" || (hasRanges && !ranges), !isVolatile);
  }
}

function readSlides(walk: Walk, presentation: Element): void {
  const slides = findAll(presentation, "draw:page");
  walk.reading.slides = slides.length;
  walk.reading.pages = 0;
  for (const [index, slide] of slides.entries()) {
    const style = slide.attributes["draw:style-name"];
    const unprinted = styleSetting(walk, style, "drawing-page", "presentation:visibility") === "hidden";
    if (!unprinted) walk.reading.pages++;
    visit(walk, slide, { ...BODY, where: `slide ${index + 1}`, unprinted });
  }
}

/** Only the layout can tell which of several page styles are used, so a header is sure only if there is no choice. */
function readMargins(walk: Walk, styles: Element): void {
  const pageStyles = findAll(styles, "style:master-page");
  for (const pageStyle of pageStyles) {
    for (const part of pageStyle.children) {
      if (typeof part === "string") continue;
      const isOnEveryPage = /^style:(header|footer)$/.test(part.name) && !child(pageStyle, `${part.name}-first`);
      const isSure = pageStyles.length === 1 && isOnEveryPage && part.attributes["style:display"] !== "false";
      visit(walk, part, { where: "a header or footer", kind: "margin", visibility: isSure ? "shown" : "unsure" });
    }
  }
}

/** A flat ODF file is both its own `content` and its own `styles`, and has no `parts`. */
export async function readOdf(content: Element, styles: Element, reading: Reading, parts?: Parts): Promise<void> {
  const allStyles = [...findAll(styles, "style:style"), ...findAll(content, "style:style")];
  const byName = new Map(allStyles.map((style) => [style.attributes["style:name"] ?? "", style]));
  const layers = findAll(styles, "draw:layer").map(({ attributes }) => attributes);
  const hiddenLayers = layers.filter((layer) => (layer["draw:display"] ?? "always") !== "always");
  const walk: Walk = {
    reading,
    styles: byName,
    hiddenLayers: new Set(hiddenLayers.map((layer) => String(layer["draw:name"]))),
    objects: [],
  };
  const [body] = findAll(content, "office:body");
  const workbook = child(body, "office:spreadsheet");
  const presentation = child(body, "office:presentation");
  if (workbook) readSheets(walk, workbook);
  else if (presentation) readSlides(walk, presentation);
  else if (body) {
    visit(walk, body, BODY);
    readMargins(walk, styles);
  }
  for (const { folder, place } of walk.objects) {
    const object = await parts?.tree(`${folder.replace(/^\.\/|\/$/g, "")}/content.xml`);
    const formula = child(child(child(object, "math"), "semantics"), "mrow");
    addText(reading, unsure(place), `${textOf(object, "\n")}\n`);
    if (formula) addText(reading, { ...place, where: "an equation", kind: "equation" }, `${textOf(formula, "\n")}\n`);
  }
}
