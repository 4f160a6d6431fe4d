import { FIELD_FLAGS, inherited, shownValue, TURNS } from "../../../worker/field-values";
import type { Dict, Objects } from "../../../worker/objects";
import { asNumber, numberIn } from "../../../worker/streams";
import { textOf } from "../../../worker/strings";
import type { EditedPdf } from "../edited-pdf";
import { addForm, type Box } from "../page-drawing";
import type { TextSetter } from "../text";
import { boxIn, colourIn, ellipse, inset, lineOf, type Point, painted, polyline, rectangle, textStyleOf } from "./pen";
import { LINE_HEIGHT, type Setters, showInBox, type TextBox, USUAL_SIZE } from "./text-box";

// Draws a field that stores no look, as a viewer would.

const PADDING = 2;
const SELECTION = "0.6 0.76 0.85 rg";
const TICK: Point[] = [
  [-0.3, 0],
  [-0.1, -0.25],
  [0.32, 0.28],
];

export function hasFlag(objects: Objects, widget: Dict, flag: keyof typeof FIELD_FLAGS): boolean {
  return ((numberIn(objects, inherited(objects, widget, "/Ff")) ?? 0) & FIELD_FLAGS[flag]) !== 0;
}

/** A form may say that its stored looks are stale. Those of buttons are kept, as they do not depend on a value. */
export function isStale(objects: Objects, widget: Dict): boolean {
  const type = inherited(objects, widget, "/FT");
  if (objects.resolve(objects.dict(objects.catalog["/AcroForm"])?.["/NeedAppearances"]) !== true) return false;
  // A script may have formatted the value, as with a currency, and only the stored look shows that.
  if (objects.dict(inherited(objects, widget, "/AA"))?.["/F"]) return false;
  return (type === "/Tx" || type === "/Ch") && inherited(objects, widget, "/V") !== undefined;
}

/** The widgets of a group of radio buttons share one value, so each is on only if its own state says so. */
function isOn(objects: Objects, widget: Dict): boolean {
  const shared = hasFlag(objects, widget, "radio") ? undefined : inherited(objects, widget, "/V");
  const state = objects.resolve(widget["/AS"]) ?? shared;
  return !["/Off", "Off", ""].includes(String(state ?? "").replace(/^u:/, ""));
}

function showMark([, , width, height]: Box, isRound: boolean, colour: string): string {
  const side = Math.min(width, height);
  const centre: Box = [width / 2, height / 2, width / 2, height / 2];
  if (isRound) return painted(ellipse(inset(centre, -side / 4)), colour, undefined);
  const tick = TICK.map(([x, y]): Point => [width / 2 + x * side, height / 2 + y * side]);
  return `${(side / 9).toFixed(2)} w [] 0 d ${painted(polyline(tick), undefined, colour)}`;
}

/** A comb has a cell for each letter. */
function showComb(setter: TextSetter, textBox: TextBox, width: number, cells: number): string {
  const [, bottom, , top] = textBox.box;
  const step = width / cells;
  const inCell = (text: string, at: number): string =>
    showInBox(setter, { ...textBox, text, alignment: 1, box: [at * step, bottom, (at + 1) * step, top] });
  return [...textBox.text].map(inCell).join("");
}

/** A list shows the choices that fit, scrolled to the first that is chosen. */
function showList(objects: Objects, widget: Dict, setter: TextSetter, textBox: TextBox, colour: string): string {
  const chosen = [inherited(objects, widget, "/V")].flat().map((value) => textOf(objects.resolve(value)));
  const choices = objects.list(inherited(objects, widget, "/Opt")).map((choice) => {
    const texts = [objects.resolve(choice)].flat().map((text) => textOf(objects.resolve(text)));
    return { text: texts.at(-1) ?? "", isChosen: chosen.includes(texts[0] ?? "") };
  });
  const [left, bottom, right, top] = textBox.box;
  const size = textBox.size || USUAL_SIZE;
  const step = size * LINE_HEIGHT;
  const fitting = Math.max(1, Math.floor((top - bottom) / step));
  const first = Math.max(0, choices.findIndex(({ isChosen }) => isChosen) - fitting + 1);
  const rows = choices.slice(first, first + fitting).map(({ text, isChosen }, at) => {
    const box: Box = [left, top - (at + 1) * step, right, top - at * step];
    const band = painted(rectangle(box), isChosen ? SELECTION : undefined, undefined);
    return `${band}${colour}\n${showInBox(setter, { ...textBox, text, box, size })}`;
  });
  return rows.join("");
}

function showValue(
  objects: Objects,
  widget: Dict,
  setter: TextSetter,
  plain: TextBox,
  width: number,
  colour: string,
): string {
  const type = inherited(objects, widget, "/FT");
  if (type === "/Ch" && !hasFlag(objects, widget, "combo")) return showList(objects, widget, setter, plain, colour);
  const text = hasFlag(objects, widget, "password") ? "*".repeat([...plain.text].length) : plain.text;
  const cells = numberIn(objects, inherited(objects, widget, "/MaxLen")) ?? 0;
  if (hasFlag(objects, widget, "comb") && cells >= text.length)
    return showComb(setter, { ...plain, text }, width, cells);
  return showInBox(setter, { ...plain, text, multiline: hasFlag(objects, widget, "multiline") });
}

/** Adds a form that shows the field, and returns a reference to it. */
export async function addFieldLook(pdf: EditedPdf, widget: Dict, setters: Setters): Promise<string> {
  const { objects } = pdf;
  const form = objects.dict(objects.catalog["/AcroForm"]) ?? {};
  const setting = (key: string) => inherited(objects, widget, key) ?? objects.resolve(form[key]);
  const details = objects.dict(widget["/MK"]) ?? {};
  const turn = TURNS[numberIn(objects, details["/R"]) ?? 0];
  const [left, bottom, right, top] = boxIn(objects, widget["/Rect"]);
  const box: Box = turn?.[0] === 0 ? [0, 0, top - bottom, right - left] : [0, 0, right - left, top - bottom];

  const line = lineOf(objects, widget);
  const border = line.width > 0 ? colourIn(objects, details["/BC"]) : undefined;
  const isButton = inherited(objects, widget, "/FT") === "/Btn";
  const isRound = isButton && hasFlag(objects, widget, "radio");
  const shape = isRound ? ellipse : rectangle;
  const isUnderlined = objects.dict(widget["/BS"])?.["/S"] === "/U";
  const edge = isUnderlined
    ? polyline([
        [0, line.width / 2],
        [box[2], line.width / 2],
      ])
    : shape(inset(box, line.width / 2));
  let content = painted(shape(box), colourIn(objects, details["/BG"]), undefined);
  content += `${line.setting}\n${painted(edge, undefined, border)}`;

  const { font, size, colour } = textStyleOf(setting("/DA"));
  const resources: Dict = {};
  const text = isButton ? textOf(objects.resolve(details["/CA"])) : shownValue(objects, widget);
  if (isButton && !hasFlag(objects, widget, "pushButton")) {
    if (isOn(objects, widget)) content += showMark(box, isRound, colour);
  } else if (text || inherited(objects, widget, "/Opt")) {
    const setter = await setters.like(font, objects.dict(form["/DR"]));
    const alignment = isButton ? 1 : Math.min(2, Math.max(0, numberIn(objects, setting("/Q")) ?? 0));
    const textBox = { text, box: inset(box, PADDING), size, alignment, multiline: false };
    resources["/Font"] = setter.fonts;
    content += `${colour}\n${showValue(objects, widget, setter, textBox, box[2], colour)}`;
  }
  const look = await addForm(pdf, box, resources, content);
  if (turn) Object.assign(objects.dict(look) ?? {}, { "/Matrix": [...turn, 0, 0].map(asNumber) });
  return look;
}
