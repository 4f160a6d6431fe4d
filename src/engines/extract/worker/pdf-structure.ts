import { type Block, type Cell, type Inline, inScript, type ListItem, type Look, textRun } from "./content";

// For a PDF the library gives only Markdown, in which it has escaped nothing. So a sign counts as markup only where the
// PDF's own text does not have it.

/** Says whether the PDF's own text holds this, apart from spaces. */
export type IsLiteral = (text: string) => boolean;

const INLINE_MARKUP =
  /(?<stars>\*{1,3})(?<starred>[^\s*](?:[^*]*?[^\s*])?)\k<stars>|<(?<tag>u|s|sup|sub)>(?<tagged>.*?)<\/\k<tag>>|\[(?<label>[^\][]*)\]\((?<address>[^\s()]+)\)/g;
const HEADING = /^(#{1,6}) +(.*)/;
/** The library takes many a short line for a heading, but a heading does not end as a sentence does. */
const SENTENCE = /\s\S+\s\S*\p{Ll}{4}[.,;:]$/u;
const LIST_ITEM = /^( *)(?:-|(\d{1,9})\.) +(.*)/;
const TABLE_RULE = /^\|(?: *:?-{3,}:? *\|)+$/;
const FENCE = "```";
const OPENING_LENGTH = 16;

function inlinesOf(text: string, isLiteral: IsLiteral, look: Look = {}): Inline[] {
  const inlines: Inline[] = [];
  let copiedTo = 0;
  for (const match of text.matchAll(INLINE_MARKUP)) {
    if (isLiteral(match[0])) continue;
    const { stars, starred = "", tag, tagged = "", label = "", address = "" } = match.groups ?? {};
    inlines.push(textRun(text.slice(copiedTo, match.index), look));
    copiedTo = match.index + match[0].length;
    if (stars) inlines.push(...inlinesOf(starred, isLiteral, { ...look, bold: stars !== "*", italic: stars !== "**" }));
    else if (tag === "sup" || tag === "sub")
      inlines.push(textRun(inScript(tagged, tag === "sup" ? "raised" : "lowered"), look));
    else if (tag) inlines.push(...inlinesOf(tagged, isLiteral, { ...look, strike: tag === "s" }));
    else inlines.push({ kind: "link", address, content: [textRun(label, look)] });
  }
  return [...inlines, textRun(text.slice(copiedTo), look)];
}

/** A row with too many cells has a bar in the text of one. */
function cellsOf(row: string, width: number, isLiteral: IsLiteral): Cell[] {
  const texts = row.slice(1, -1).split("|");
  for (let at = texts.length - 1; at > 0 && texts.length > width; at--) {
    const joined = `${texts[at - 1]}|${texts[at]}`;
    if (isLiteral(joined)) texts.splice(at - 1, 2, joined);
  }
  return texts.map((text) => [{ kind: "paragraph", content: inlinesOf(text, isLiteral) }]);
}

type List = Extract<Block, { kind: "list" }>;

/** An indented item goes into the last item of the list before it. */
function addItem(blocks: Block[], indent: number, number: number | undefined, item: ListItem): void {
  const last = blocks.at(-1);
  const outer = last?.kind === "list" ? last.items.at(-1) : undefined;
  const continues = (list: List): boolean =>
    (list.start === undefined ? undefined : list.start + list.items.length) === number;
  if (outer && indent > 1) addItem(outer.blocks, indent - 4, number, item);
  else if (last?.kind === "list" && continues(last)) last.items.push(item);
  else blocks.push({ kind: "list", start: number, items: [item] });
}

export function readRoughMarkdown(markdown: string, isLiteral: IsLiteral): Block[] {
  const lines = markdown.split("\n");
  const blocks: Block[] = [];
  const paragraph = (text: string): Block => ({ kind: "paragraph", content: inlinesOf(text, isLiteral) });

  /** The lines from `start` on that pass a test. */
  function linesWhile(start: number, passes: (line: string) => boolean): string[] {
    let end = start;
    while (end < lines.length && passes(lines[end] ?? "")) end++;
    return lines.slice(start, end);
  }

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const next = lines[at + 1] ?? "";
    const [, signs = "", title = ""] = HEADING.exec(line) ?? [];
    const [isItem, indent = "", number, itemText = ""] = LIST_ITEM.exec(line) ?? [];
    if (line.startsWith("|") && TABLE_RULE.test(next)) {
      const rows = [line, ...linesWhile(at + 2, (row) => row.startsWith("|"))];
      const width = next.split("|").length - 2;
      blocks.push({ kind: "table", rows: rows.map((row) => cellsOf(row, width, isLiteral)) });
      at += rows.length;
    } else if (line === FENCE && !isLiteral(FENCE + next)) {
      const code = linesWhile(at + 1, (each) => each !== FENCE);
      blocks.push({ kind: "code", text: code.join("\n") });
      at += code.length + 1;
    } else if (signs && !isLiteral(`#${title.slice(0, OPENING_LENGTH)}`)) {
      const heading: Block = { kind: "heading", level: signs.length, content: inlinesOf(title, isLiteral) };
      blocks.push(SENTENCE.test(title) ? paragraph(title) : heading);
    } else if (isItem) {
      addItem(blocks, indent.length, number === undefined ? undefined : Number(number), {
        blocks: [paragraph(itemText)],
      });
    } else if (line.trim()) blocks.push(paragraph(line));
  }
  return blocks;
}
