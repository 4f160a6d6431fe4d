import type { Block, Cell, Inline } from "./content";

/** The notes that have been referred to so far, with their numbers. */
type Notes = Map<Inline, number>;

export function numberOfNote(notes: Notes, note: Inline): number {
  if (!notes.has(note)) notes.set(note, notes.size + 1);
  return notes.get(note) ?? 0;
}

/** Puts `mark` before the first line, and indents the others to match. */
export function hanging(mark: string, text: string, indent = mark.length): string {
  return mark + text.replace(/\n(?=.)/g, `\n${" ".repeat(indent)}`);
}

function inlineText(inlines: Inline[], notes: Notes): string {
  const texts = inlines.map((inline) => {
    if (inline.kind === "text") return inline.text;
    if (inline.kind === "picture") return inline.alt;
    return inline.kind === "link" ? inlineText(inline.content, notes) : `[${numberOfNote(notes, inline)}]`;
  });
  return texts.join("");
}

const cellText = (cell: Cell, notes: Notes): string => blocksText(cell, notes, " ").replace(/\s+/g, " ");

function blockText(block: Block, notes: Notes): string {
  switch (block.kind) {
    case "heading":
    case "paragraph":
      return inlineText(block.content, notes).trim();
    case "list": {
      const markOf = (position: number): string => (block.start === undefined ? "-" : `${block.start + position}.`);
      const items = block.items.map(({ label, blocks }, at) =>
        hanging(`${label ?? markOf(at)} `, blocksText(blocks, notes, "\n")),
      );
      return items.join("\n");
    }
    case "table":
      return block.rows.map((row) => row.map((cell) => cellText(cell, notes)).join("\t")).join("\n");
    case "quote":
      return blocksText(block.blocks, notes, "\n");
    case "code":
      return block.text;
    case "rule":
      return "";
  }
}

function blocksText(blocks: Block[], notes: Notes, separator: string): string {
  return blocks
    .map((block) => blockText(block, notes))
    .filter(Boolean)
    .join(separator);
}

/** A table has a line for each row, with tabs between its cells. */
export function writeText(blocks: Block[]): string {
  const notes: Notes = new Map();
  const pieces = [blocksText(blocks, notes, "\n\n")];
  for (const [note, number] of notes) {
    if (note.kind === "note") pieces.push(`[${number}] ${blocksText(note.blocks, notes, "\n")}`);
  }
  return `${pieces.join("\n\n")}\n`;
}
