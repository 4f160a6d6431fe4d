import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { WorkerJob } from "../../../system/own-workers";
import type { Dict, Objects, Value } from "./objects";
import { qpdf } from "./qpdf";
import { loadObjects } from "./rewrite";
import { textOf } from "./strings";

// A form may store a field's value without its look, which PDF calls an appearance. poppler then draws the value in
// the form's own font, and leaves out the letters which that font lacks. So those values are drawn here instead.

/** `undrawable` names the fields whose text can be extracted, but would not look right in a picture. */
export type DrawnFields = { changed: boolean; undrawable: string[] };

/** Every letter of this font is equally wide, so text can be laid out without reading the font. */
const FONT = "/LiberationMono";
const LETTER_WIDTH = 0.6;
const IN_FONT = /^[\n -~\xa0-\u017f\u0218-\u021b\u0384-\u03ce\u0400-\u045f\u0490\u0491\u1ea0-\u1ef9–—‘’‚“”„•…€№]*$/;
const RIGHT_TO_LEFT_RUN =
  /[\p{sc=Hebrew}\p{sc=Arabic}](?:[\p{sc=Hebrew}\p{sc=Arabic}\p{M} ]*[\p{sc=Hebrew}\p{sc=Arabic}])?/gu;
const LINE_HEIGHT = 1.15;
const PADDING = 2;
const USUAL_SIZE = 12;
const SMALLEST_SIZE = 3;
const LETTERS_IN_A_FONT = 200;
/** Codes up to this one are left unused, because viewers give the code of the space a meaning of its own. */
const FIRST_CODE = 33;
const LONGEST_VALUE = 20_000;
const DEEPEST_FIELD = 50;
export const FIELD_FLAGS = {
  multiline: 1 << 12,
  password: 1 << 13,
  radio: 1 << 15,
  pushButton: 1 << 16,
  combo: 1 << 17,
  comb: 1 << 24,
};
export const TURNS: Record<number, number[]> = { 90: [0, 1, -1, 0], 180: [-1, 0, 0, -1], 270: [0, -1, 1, 0] };

const numberOf = (value: Value | undefined): number => (typeof value === "string" ? Number(value.slice(1)) || 0 : 0);
const asNumbers = (numbers: number[]): string[] => numbers.map((number) => `#${number.toFixed(2)}`);

/** A field takes what it does not say itself from the fields above it. */
export function inherited(objects: Objects, widget: Dict, key: string): Value | undefined {
  let field: Dict | undefined = widget;
  for (let depth = 0; field && depth < DEEPEST_FIELD; depth++) {
    if (key in field) return objects.resolve(field[key]);
    field = objects.dict(field["/Parent"]);
  }
  return undefined;
}

export function shownValue(objects: Objects, widget: Dict): string {
  const choices = objects.list(inherited(objects, widget, "/Opt")).map((choice) => objects.list(choice));
  const values = [inherited(objects, widget, "/V")].flat().map((value) => objects.resolve(value));
  const labels = values.map((value) => choices.find(([stored]) => stored === value)?.[1] ?? value);
  const text = labels.map((label) => textOf(objects.resolve(label))).join(", ");
  return text.normalize().replace(/\r\n?/g, "\n").replaceAll("\t", " ").slice(0, LONGEST_VALUE);
}

/** The value of a field that poppler would not show whole, or "" for any other annotation. */
function valueToDraw(objects: Objects, widget: Dict): string {
  const form = objects.dict(objects.catalog["/AcroForm"]) ?? {};
  const type = inherited(objects, widget, "/FT");
  if (objects.resolve(widget["/Subtype"]) !== "/Widget" || (type !== "/Tx" && type !== "/Ch")) return "";
  if (numberOf(inherited(objects, widget, "/Ff")) & FIELD_FLAGS.password) return "";
  const hasAppearance = objects.dict(objects.dict(widget["/AP"])?.["/N"]) !== undefined;
  if (hasAppearance && objects.resolve(form["/NeedAppearances"]) !== true) return "";

  const value = shownValue(objects, widget);
  const style = textOf(inherited(objects, widget, "/DA") ?? objects.resolve(form["/DA"]));
  const fontName = /(\/[^\s/]+)\s+[\d.]+\s+Tf/.exec(style)?.[1] ?? "";
  const font = objects.dict(objects.dict(objects.dict(form["/DR"])?.["/Font"])?.[fontName]);
  return font && /^[\n -~]*$/.test(value) ? "" : value;
}

function wrap(text: string, columns: number): string[] {
  const line = new RegExp(`.{1,${columns}}(?: |$)|.{1,${columns}}`, "gu");
  return text.split("\n").flatMap((paragraph) => paragraph.match(line) ?? [""]);
}

/** The largest print, up to the usual size, at which the text fits its box. */
function layOut(text: string, width: number, height: number, multiline: boolean): { size: number; lines: string[] } {
  for (let size = USUAL_SIZE; ; size -= 0.5) {
    const columns = Math.max(1, Math.floor((width - 2 * PADDING) / (size * LETTER_WIDTH)));
    const lines = wrap(multiline ? text : text.replaceAll("\n", " "), columns);
    const fits = lines.length * size * LINE_HEIGHT <= height && (multiline || lines.length === 1);
    if (fits || size <= SMALLEST_SIZE) return { size, lines };
  }
}

function fontFor(letters: string[]): Dict {
  const glyphName = (letter: string): string => {
    const digits = (letter.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    return digits.length === 4 ? `/uni${digits}` : `/u${digits}`;
  };
  return {
    "/Type": "/Font",
    "/Subtype": "/TrueType",
    "/BaseFont": FONT,
    "/FirstChar": `#${FIRST_CODE}`,
    "/LastChar": `#${FIRST_CODE + letters.length - 1}`,
    "/Widths": letters.map(() => `#${LETTER_WIDTH * 1000}`),
    "/Encoding": { "/BaseEncoding": "/WinAnsiEncoding", "/Differences": [`#${FIRST_CODE}`, ...letters.map(glyphName)] },
  };
}

/** Adds the appearance of a value to the file, and returns a reference to it. */
function addAppearance(objects: Objects, widget: Dict, value: string): string {
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = objects.list(widget["/Rect"]).map((side) => numberOf(objects.resolve(side)));
  const turn = numberOf(objects.resolve(objects.dict(widget["/MK"])?.["/R"]));
  const width = Math.abs(turn % 180 === 0 ? x2 - x1 : y2 - y1);
  const height = Math.abs(turn % 180 === 0 ? y2 - y1 : x2 - x1);
  const multiline = (numberOf(inherited(objects, widget, "/Ff")) & FIELD_FLAGS.multiline) !== 0;
  const { size, lines } = layOut(value, width, height, multiline);

  const letters = [...new Set(lines.join(""))];
  const fonts: Dict = {};
  for (let first = 0; first < letters.length; first += LETTERS_IN_A_FONT) {
    const font = fontFor(letters.slice(first, first + LETTERS_IN_A_FONT));
    fonts[`/F${first / LETTERS_IN_A_FONT}`] = objects.add({ value: font });
  }
  function show(letter: string): string {
    const index = letters.indexOf(letter);
    const code = FIRST_CODE + (index % LETTERS_IN_A_FONT);
    return `/F${Math.floor(index / LETTERS_IN_A_FONT)} ${size} Tf <${code.toString(16)}> Tj`;
  }
  // A page holds letters in the order in which they stand from the left.
  const fromLeft = (line: string): string => line.replace(RIGHT_TO_LEFT_RUN, (run) => [...run].reverse().join(""));
  const shown = lines.map((line) => [...fromLeft(line)].map(show).join(" "));
  const top = multiline || lines.length > 1 ? height - size : (height - size * 0.6) / 2;
  const content = `BT 0 g ${(size * LINE_HEIGHT).toFixed(2)} TL ${PADDING} ${top.toFixed(2)} Td ${shown.join(" T* ")} ET`;
  const dict = {
    "/Subtype": "/Form",
    "/BBox": asNumbers([0, 0, width, height]),
    "/Matrix": asNumbers([...(TURNS[turn] ?? [1, 0, 0, 1]), 0, 0]),
    "/Resources": { "/Font": fonts },
  };
  return objects.add({ stream: { dict, data: Buffer.from(content).toString("base64") } });
}

/** If any value needs it, writes drawn.pdf, in which a stamp that shows the value takes the place of its field. */
export async function drawFieldValues(job: WorkerJob, _args: null): Promise<DrawnFields> {
  const objects = await loadObjects(job.input, job.folder);
  const drawn: DrawnFields = { changed: false, undrawable: [] };
  for (const page of objects.pages) {
    const annotations = objects.list(objects.dict(page)?.["/Annots"]);
    for (const [position, annotation] of annotations.entries()) {
      const widget = objects.dict(annotation) ?? {};
      const value = valueToDraw(objects, widget);
      if (!value.trim()) continue;
      const { "/Rect": box = null, "/F": flags = null, "/OC": layer = null } = widget;
      const look = { "/N": addAppearance(objects, widget, value) };
      const stamp = { "/Type": "/Annot", "/Subtype": "/Stamp", "/Rect": box, "/F": flags, "/OC": layer, "/AP": look };
      annotations[position] = objects.add({ value: stamp });
      drawn.changed = true;
      if (!IN_FONT.test(value)) drawn.undrawable.push(textOf(inherited(objects, widget, "/T")));
    }
  }
  if (!drawn.changed) return drawn;
  const updateFromJson = join(job.folder, "changes.json");
  await writeFile(updateFromJson, objects.changes());
  await qpdf({ inputFile: job.input, updateFromJson, outputFile: join(job.outputFolder, "drawn.pdf") });
  return drawn;
}
