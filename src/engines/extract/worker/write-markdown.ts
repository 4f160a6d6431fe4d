import { type Block, type Cell, type Inline, type ListItem, textRun } from "./content";
import { type Draft, writeLines, writeParagraph } from "./markdown-inline";
import { hanging } from "./write-text";

// The library's own Markdown names no picture and knows none of our other readers, so all content is written here.

type List = Extract<Block, { kind: "list" }>;

const LARGEST_LIST_NUMBER = 999_999_999;

const withoutBold = (inline: Inline): Inline => (inline.kind === "text" ? { ...inline, bold: false } : inline);

function withLabel(label: string | undefined, blocks: Block[]): Block[] {
  if (!label) return blocks;
  const [first, ...rest] = blocks;
  if (first?.kind !== "paragraph") return [{ kind: "paragraph", content: [textRun(label)] }, ...blocks];
  return [{ ...first, content: [textRun(`${label} `), ...first.content] }, ...rest];
}

/** A cell can hold no blocks, so its lists and tables become lines. */
function cellLines(cell: Cell, draft: Draft): string[] {
  return cell.flatMap((block): string[] => {
    switch (block.kind) {
      case "heading":
      case "paragraph":
        return writeLines(block.content, draft);
      case "list":
        return block.items.flatMap(({ label, blocks }, at) =>
          cellLines(withLabel(label ?? (block.start === undefined ? "•" : `${block.start + at}.`), blocks), draft),
        );
      case "table":
        return block.rows.map((row) => row.map((inner) => cellLines(inner, draft).join(" ")).join(" / "));
      case "quote":
        return cellLines(block.blocks, draft);
      case "code":
        return writeLines([textRun(block.text)], draft);
      default:
        return [];
    }
  });
}

/** Markdown has no table without a header, so the first row serves as one. */
function writeTable(rows: Cell[][], draft: Draft): string {
  if (rows.length === 0) return "";
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const line = (textAt: (column: number) => string): string =>
    `| ${Array.from({ length: width }, (_, column) => textAt(column)).join(" | ")} |`;
  const lines = rows.map((row) => line((column) => cellLines(row[column] ?? [], draft).join("<br>")));
  return lines
    .toSpliced(
      1,
      0,
      line(() => "---"),
    )
    .join("\n");
}

/** Markdown numbers only with digits. Any other label becomes the start of a bulleted item's text. */
function writeList({ start, items }: List, draft: Draft, followsList: boolean): string {
  const isPlainNumber = ({ label }: ListItem, at: number): boolean =>
    label === undefined || label === `${(start ?? 0) + at}.`;
  const isNumbered =
    start !== undefined && start >= 0 && start + items.length < LARGEST_LIST_NUMBER && items.every(isPlainNumber);
  const written = items.map(({ label, blocks }, at) => {
    const number = start === undefined ? undefined : `${start + at}`;
    // Two lists with the same sign would run together, and the second would lose its numbers.
    const mark = isNumbered ? `${number}${followsList ? ")" : "."} ` : "- ";
    const text = writeBlocks(isNumbered ? blocks : withLabel(label ?? (number && `${number}.`), blocks), draft, true);
    return text || isNumbered ? hanging(mark, text).trimEnd() : "";
  });
  return written.filter(Boolean).join("\n");
}

function writeCode(text: string, language = ""): string {
  if (!text.trim()) return "";
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language.replace(/[^\w+#-]/g, "")}\n${text.replace(/\r\n?/g, "\n").trimEnd()}\n${fence}`;
}

function writeBlock(block: Block, draft: Draft, followsList: boolean): string {
  switch (block.kind) {
    case "heading": {
      const text = writeLines(block.content.map(withoutBold), draft).join(" ");
      const title = text.replace(/(?<=^|\s)#+$/, "\\$&");
      return title && `${"#".repeat(Math.min(6, Math.max(1, block.level)))} ${title}`;
    }
    case "paragraph":
      return writeParagraph(block.content, draft);
    case "list":
      return writeList(block, draft, followsList);
    case "table":
      return writeTable(block.rows, draft);
    case "quote": {
      const text = writeBlocks(block.blocks, draft);
      return text
        ?.split("\n")
        .map((line) => (line ? `> ${line}` : ">"))
        .join("\n");
    }
    case "code":
      return writeCode(block.text, block.language);
    case "rule":
      return "***";
  }
}

function writeBlocks(blocks: Block[], draft: Draft, inItem = false): string {
  let written = "";
  let last: Block | undefined;
  let followsList = false;
  for (const block of blocks) {
    const text = writeBlock(block, draft, followsList);
    if (!text) continue;
    // Only a list that starts with a bullet or with 1 may follow a paragraph directly.
    const isTight = inItem && last?.kind === "paragraph" && block.kind === "list" && /^(-|1\.) /.test(text);
    written += (last ? (isTight ? "\n" : "\n\n") : "") + text;
    followsList = block.kind === "list" && /^\d+\./.test(text);
    last = block;
  }
  return written;
}

/** Writes GitHub's Markdown. The only HTML in it is the line break inside a table's cell. */
export function writeMarkdown(blocks: Block[], addressOf: Draft["addressOf"]): string {
  const draft: Draft = { notes: new Map(), addressOf };
  const pieces = [writeBlocks(blocks, draft)];
  for (const [note, number] of draft.notes) {
    if (note.kind === "note") pieces.push(hanging(`[^${number}]: `, writeBlocks(note.blocks, draft), 4));
  }
  return `${pieces.join("\n\n")}\n`;
}
