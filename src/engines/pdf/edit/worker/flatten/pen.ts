import type { Dict, Objects, Value } from "../../../worker/objects";
import { numberIn, numbersIn } from "../../../worker/streams";
import { textOf } from "../../../worker/strings";
import { type Box, operands } from "../page-drawing";

// The colours, lines and shapes that the looks of fields and comments are made of.

export type Point = readonly [x: number, y: number];

const COLOUR_OPERATORS: Record<number, string> = { 1: "g", 3: "rg", 4: "k" };
/** How far the control points of a quarter circle lie from its ends. */
const ARC = 0.5523;

export const finiteNumbers = (objects: Objects, value: Value | undefined): number[] =>
  numbersIn(objects, value).map((number) => (Number.isFinite(number) ? number : 0));

export function pointsOf(numbers: readonly number[]): Point[] {
  return Array.from({ length: Math.floor(numbers.length / 2) }, (_, at) => [
    numbers[2 * at] ?? 0,
    numbers[2 * at + 1] ?? 0,
  ]);
}

export function boxAround(points: readonly Point[]): Box {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  return points.length === 0 ? [0, 0, 0, 0] : [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export const boxIn = (objects: Objects, value: Value | undefined): Box =>
  boxAround(pointsOf(finiteNumbers(objects, value).slice(0, 4)));

export const inset = ([left, bottom, right, top]: Box, by: number): Box => [
  left + by,
  bottom + by,
  right - by,
  top - by,
];

/** The operator that sets a colour for filling. In capitals it sets it for lines. Undefined means transparent. */
export function colourIn(objects: Objects, value: Value | undefined): string | undefined {
  const parts = finiteNumbers(objects, value);
  const operator = COLOUR_OPERATORS[parts.length];
  return operator && `${operands(parts)} ${operator}`;
}

/** An annotation's line width, and the operators that set it with its dashes. */
export function lineOf(objects: Objects, annotation: Dict): { width: number; setting: string } {
  const style = objects.dict(annotation["/BS"]);
  const older = objects.list(annotation["/Border"]);
  const width = Math.max(0, numberIn(objects, style ? style["/W"] : older[2]) ?? 1);
  const dashes = style ? (style["/S"] === "/D" ? (style["/D"] ?? ["#3"]) : []) : older[3];
  const lengths = finiteNumbers(objects, dashes).filter((length) => length > 0);
  return { width, setting: `${operands([width])} w [${operands(lengths)}] 0 d` };
}

/** What a default appearance string says. A size of 0 means that the text should fit its box. */
export function textStyleOf(value: Value | undefined): { font: string; size: number; colour: string } {
  const style = textOf(value).slice(0, 1000);
  const [, font = "", size] = /(\/[^\s/]+)\s+([\d.]+)\s+Tf/.exec(style) ?? [];
  const colour = /(?:[\d.]+\s+){4}k\b|(?:[\d.]+\s+){3}rg\b|[\d.]+\s+g\b/.exec(style)?.[0] ?? "0 g";
  return { font, size: Number(size) || 0, colour };
}

export const polyline = (points: readonly Point[]): string =>
  points.map((point, at) => `${operands(point)} ${at === 0 ? "m" : "l"}`).join(" ");

export const rectangle = ([left, bottom, right, top]: Box): string =>
  `${operands([left, bottom, right - left, top - bottom])} re`;

export function ellipse([left, bottom, right, top]: Box): string {
  const [x, y] = [(left + right) / 2, (bottom + top) / 2];
  const [dx, dy] = [(right - x) * ARC, (top - y) * ARC];
  const quarters = [
    [right, y + dy, x + dx, top, x, top],
    [x - dx, top, left, y + dy, left, y],
    [left, y - dy, x - dx, bottom, x, bottom],
    [x + dx, bottom, right, y - dy, right, y],
  ];
  return `${operands([right, y])} m ${quarters.map((quarter) => `${operands(quarter)} c`).join(" ")} h`;
}

/** Fills a path, strokes it, or both. */
export function painted(path: string, fill: string | undefined, stroke: string | undefined): string {
  if (!path || (!fill && !stroke)) return "";
  const operator = fill && stroke ? "B" : fill ? "f" : "S";
  return `${fill ?? ""} ${stroke?.toUpperCase() ?? ""} ${path} ${operator}\n`;
}
