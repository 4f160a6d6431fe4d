import type { WorkerJob } from "../../../system/own-workers";

// What every reader gives, and both writers take. Its text is only ever text, never markup.

export type Look = { bold?: boolean; italic?: boolean; strike?: boolean; code?: boolean };

export type TextRun = { kind: "text"; text: string } & Look;

/** It has `bytes` if the input holds it, and `address` if the input only links to it. */
export type Picture = { kind: "picture"; alt: string; bytes?: Uint8Array; extension?: string; address?: string };

/** A line feed in a text is a line break. */
export type Inline =
  TextRun | Picture | { kind: "link"; address: string; content: Inline[] } | { kind: "note"; blocks: Block[] };

/** `label` is a mark that is no plain number, such as "a)" or "2.1". */
export type ListItem = { label?: string; blocks: Block[] };

export type Cell = Block[];

export type Block =
  | { kind: "heading"; level: number; content: Inline[] }
  | { kind: "paragraph"; content: Inline[] }
  /** A numbered list has a `start`. */
  | { kind: "list"; start?: number; items: ListItem[] }
  | { kind: "table"; rows: Cell[][] }
  | { kind: "quote"; blocks: Block[] }
  | { kind: "code"; text: string; language?: string }
  | { kind: "rule" };

export type Warn = WorkerJob["warn"];

export const textRun = (text: string, look?: Look): TextRun => ({ kind: "text", text, ...look });

export const paragraphOf = (text: string): Block => ({ kind: "paragraph", content: [textRun(text)] });

export const headingOf = (level: number, text: string): Block => ({ kind: "heading", level, content: [textRun(text)] });

/** Such as "**Header:** Annual report". */
export function labelled(label: string, text: string): Block {
  return { kind: "paragraph", content: [textRun(`${label}:`, { bold: true }), textRun(` ${text}`)] };
}

const PLAIN_SIGNS = "0123456789+-−=()n";
const SCRIPT_SIGNS = { raised: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", lowered: "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙ" };

/** Markdown has no raised or lowered text, and 10⁶ must not become 106. Letters, as in "1st", stay as they are. */
export function inScript(text: string, position: keyof typeof SCRIPT_SIGNS): string {
  if (/\p{L}/u.test(text) && text !== "n") return text;
  return text.replace(/[\d+\-−=()n]/g, (sign) => SCRIPT_SIGNS[position][PLAIN_SIGNS.indexOf(sign)] ?? sign);
}

export function isBlank(block: Block): boolean {
  if (block.kind !== "paragraph" && block.kind !== "heading") return false;
  return block.content.every((inline) => inline.kind === "text" && inline.text.trim() === "");
}

/** A table of one cell is only a box around its content. */
export function tableOf(rows: Cell[][]): Block[] {
  const filled = rows.filter((row) => row.some((cell) => !cell.every(isBlank)));
  if (filled.length === 0) return [];
  return filled.length === 1 && filled[0]?.length === 1 ? filled.flat(2) : [{ kind: "table", rows: filled }];
}
