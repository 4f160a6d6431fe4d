import { decodeHTML } from "entities";
import { TURNS } from "../../../worker/field-values";
import type { Dict, Objects } from "../../../worker/objects";
import { asNumber, numberIn } from "../../../worker/streams";
import { textOf } from "../../../worker/strings";
import type { EditedPdf } from "../edited-pdf";
import { addForm, type Box, operands } from "../page-drawing";
import {
  boxIn,
  colourIn,
  ellipse,
  finiteNumbers,
  inset,
  lineOf,
  type Point,
  painted,
  pointsOf,
  polyline,
  rectangle,
  textStyleOf,
} from "./pen";
import { type Setters, showInBox } from "./text-box";

// Draws a comment that stores no look, as a viewer would. Everything is drawn in the page's own space.

/** PDF/A-1 allows no larger numbers. */
export const EVERYWHERE: Box = [-32_000, -32_000, 32_000, 32_000];

const BLACK = "0 g";
const YELLOW = "1 1 0 rg";
const RED = "0.75 0 0 rg";
export const ICON_SIZE = 20;
const MOST_WAVES = 2000;
const LONGEST_TEXT = 20_000;

type Comment = { objects: Objects; dict: Dict; box: Box; colour: string | undefined; lineWidth: number };

const between = ([x1, y1]: Point, [x2, y2]: Point, share: number): Point => [
  x1 + (x2 - x1) * share,
  y1 + (y2 - y1) * share,
];
const distance = ([x1, y1]: Point, [x2, y2]: Point): number => Math.hypot(x2 - x1, y2 - y1);

/** Gives a point of a marked stretch of text, by its share of the stretch's length and of its height. */
type Stretch = (along: number, up: number) => Point;

function stretchesOf({ objects, dict, box: [left, bottom, right, top] }: Comment): Stretch[] {
  const given = finiteNumbers(objects, dict["/QuadPoints"]);
  const points = pointsOf(given.length >= 8 ? given : [left, top, right, top, left, bottom, right, bottom]);
  const stretches: Stretch[] = [];
  for (let at = 0; at + 4 <= points.length; at += 4) {
    const [a, b, c, d] = points.slice(at, at + 4) as [Point, Point, Point, Point];
    // Most programs list the upper edge and then the lower. Some go round from the lower left.
    const goesRound = (b[0] - a[0]) * (d[0] - c[0]) + (b[1] - a[1]) * (d[1] - c[1]) < 0;
    if (goesRound) stretches.push((along, up) => between(between(a, b, along), between(d, c, along), up));
    else stretches.push((along, up) => between(between(c, d, along), between(a, b, along), up));
  }
  return stretches;
}

function highlight(comment: Comment): string {
  const paths = stretchesOf(comment).map((at) => `${polyline([at(0, 0), at(1, 0), at(1, 1), at(0, 1)])} h`);
  return painted(paths.join(" "), comment.colour ?? YELLOW, undefined);
}

function strokes(comment: Comment, lines: readonly Point[][]): string {
  return painted(lines.map(polyline).join(" ").trim(), undefined, comment.colour ?? BLACK);
}

const ruled = (up: number) => (comment: Comment) =>
  `1 w ${strokes(
    comment,
    stretchesOf(comment).map((at) => [at(0, up), at(1, up)]),
  )}`;

function wave(at: Stretch): Point[] {
  const steps = Math.min(MOST_WAVES, Math.ceil(distance(at(0, 0), at(1, 0)) / 2) || 1);
  return Array.from({ length: steps + 1 }, (_, step) => at(step / steps, (step % 2) / 6));
}

function shape({ objects, dict, colour, lineWidth }: Comment, path: string): string {
  return painted(path, colourIn(objects, dict["/IC"]), lineWidth > 0 ? (colour ?? BLACK) : undefined);
}

/** The box of a shape, without the margin that the annotation leaves around it. */
function innerBox({ objects, dict, box, lineWidth }: Comment): Box {
  const [left = 0, top = 0, right = 0, bottom = 0] = finiteNumbers(objects, dict["/RD"]);
  return inset([box[0] + left, box[1] + bottom, box[2] - right, box[3] - top], lineWidth / 2);
}

function ending(comment: Comment, style: string, tip: Point | undefined, from: Point | undefined): string {
  if (!tip || !from || distance(tip, from) === 0) return "";
  const size = 6 * Math.max(1, comment.lineWidth);
  const around = inset([...tip, ...tip], -size / 2);
  if (style === "/Circle") return shape(comment, ellipse(around));
  if (style === "/Square" || style === "/Diamond") return shape(comment, rectangle(around));
  if (!style.endsWith("Arrow")) return "";
  const [x, y] = between(tip, from, (style[1] === "R" ? -size : size) / distance(tip, from));
  const [dx, dy] = [(tip[1] - y) * 0.58, (x - tip[0]) * 0.58];
  const head: Point[] = [[x + dx, y + dy], tip, [x - dx, y - dy]];
  return style.includes("Closed") ? shape(comment, `${polyline(head)} h`) : strokes(comment, [head]);
}

function lineWithEndings(comment: Comment, key: string): string {
  const { objects, dict } = comment;
  const points = pointsOf(finiteNumbers(objects, dict[key]));
  const [start = "", end = ""] = [objects.resolve(dict["/LE"]) ?? []].flat().map(String);
  const endings = ending(comment, start, points[0], points[1]) + ending(comment, end, points.at(-1), points.at(-2));
  return strokes(comment, [points]) + endings;
}

function polygon(comment: Comment): string {
  const points = pointsOf(finiteNumbers(comment.objects, comment.dict["/Vertices"]));
  return points.length > 1 ? shape(comment, `${polyline(points)} h`) : "";
}

function ink(comment: Comment): string {
  const { objects, dict } = comment;
  const lines = objects.list(dict["/InkList"]).map((line) => pointsOf(finiteNumbers(objects, line)));
  return `1 J 1 j ${strokes(comment, lines)}`;
}

/** A small sheet of paper with three lines on it. */
export function noteIcon(left: number, top: number, colour = YELLOW): string {
  const sheet = rectangle([left + 1, top - ICON_SIZE + 1, left + ICON_SIZE - 1, top - 1]);
  const lines = [6, 10, 14].map((down) =>
    polyline([
      [left + 4, top - down],
      [left + ICON_SIZE - 4, top - down],
    ]),
  );
  return `0.8 w [] 0 d ${painted(sheet, colour, "0.3 g")}${painted(lines.join(" "), undefined, "0.3 g")}`;
}

const icon = ({ box: [left, , , top], colour }: Comment): string => noteIcon(left, top, colour);

function caret({ box: [left, bottom, right, top], colour }: Comment): string {
  return painted(
    polyline([
      [left, bottom],
      [(left + right) / 2, top],
      [right, bottom],
    ]),
    colour ?? BLACK,
    undefined,
  );
}

const SHAPES: Record<string, (comment: Comment) => string> = {
  "/Highlight": highlight,
  "/Underline": ruled(0.05),
  "/StrikeOut": ruled(0.5),
  "/Squiggly": (comment) => `0.7 w ${strokes(comment, stretchesOf(comment).map(wave))}`,
  "/Square": (comment) => shape(comment, rectangle(innerBox(comment))),
  "/Circle": (comment) => shape(comment, ellipse(innerBox(comment))),
  "/Line": (comment) => lineWithEndings(comment, "/L"),
  "/PolyLine": (comment) => lineWithEndings(comment, "/Vertices"),
  "/Polygon": polygon,
  "/Ink": ink,
  "/Caret": caret,
  "/Text": icon,
  "/FileAttachment": icon,
};

/** A comment's text. Some programs store only its formatted form. */
export function textOfComment(objects: Objects, annotation: Dict): string {
  const plain = textOf(objects.resolve(annotation["/Contents"]));
  const formatted = textOf(objects.resolve(annotation["/RC"])).slice(0, LONGEST_TEXT);
  return (plain || decodeHTML(formatted.replace(/<\/p>|<br\s*\/?>/g, "\n").replace(/<[^<>]*>/g, ""))).slice(
    0,
    LONGEST_TEXT,
  );
}

/** Free text has its colour as a background. A stamp shows its name, such as "Not Approved". */
async function words(comment: Comment, setters: Setters, resources: Dict): Promise<string> {
  const { objects, dict, lineWidth } = comment;
  const box = innerBox(comment);
  const isStamp = dict["/Subtype"] === "/Stamp";
  const style = isStamp
    ? { font: "/HeBo", size: 0, colour: comment.colour ?? RED }
    : textStyleOf(objects.resolve(dict["/DA"]));
  const setter = await setters.like(style.font, objects.dict(objects.dict(objects.catalog["/AcroForm"])?.["/DR"]));
  resources["/Font"] = setter.fonts;
  const name = String(dict["/Name"] ?? "/Draft")
    .slice(1)
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toUpperCase();
  const text = isStamp ? name : textOfComment(objects, dict);
  const alignment = isStamp ? 1 : Math.min(2, Math.max(0, numberIn(objects, dict["/Q"]) ?? 0));
  const frame = painted(rectangle(box), isStamp ? undefined : comment.colour, lineWidth > 0 ? style.colour : undefined);
  const callout = lineWithEndings({ ...comment, colour: style.colour }, "/CL");
  // Text that was typed on a turned page is turned with it.
  const turn = TURNS[numberIn(objects, dict["/Rotate"]) ?? 0] ?? [1, 0, 0, 1];
  const [across, up] = [(box[2] - box[0]) / 2, (box[3] - box[1]) / 2];
  const centred: Box = turn[0] === 0 ? [-up, -across, up, across] : [-across, -up, across, up];
  const shown = showInBox(setter, {
    text,
    box: inset(centred, 1 + lineWidth / 2),
    size: style.size,
    alignment,
    multiline: !isStamp,
  });
  return `${frame}${callout}${operands([...turn, box[0] + across, box[1] + up])} cm ${style.colour}\n${shown}`;
}

const WITH_WORDS = ["/FreeText", "/Stamp"];

export const isComment = (type: string): boolean => type in SHAPES || WITH_WORDS.includes(type);

/** Adds a form that shows the comment, and returns a reference to it. */
export async function addCommentLook(pdf: EditedPdf, dict: Dict, setters: Setters): Promise<string> {
  const { objects } = pdf;
  const type = String(objects.resolve(dict["/Subtype"]));
  const line = lineOf(objects, dict);
  const box = boxIn(objects, dict["/Rect"]);
  const comment = { objects, dict, box, colour: colourIn(objects, dict["/C"]), lineWidth: line.width };
  const opacity = asNumber(numberIn(objects, dict["/CA"]) ?? 1);
  const state = { "/CA": opacity, "/ca": opacity, "/BM": type === "/Highlight" ? "/Multiply" : "/Normal" };
  const resources: Dict = { "/ExtGState": { "/Look": state } };
  const drawn = SHAPES[type]?.(comment) ?? (await words(comment, setters, resources));
  return addForm(pdf, EVERYWHERE, resources, `/Look gs ${line.setting}\n${drawn}`);
}
