import { type Block, type Cell, paragraphOf, type Warn } from "./content";
import { pdfAsRoughMarkdown } from "./library";
import { withMissingLines } from "./pdf-missing";
import { readRoughMarkdown } from "./pdf-structure";
import { type Paragraph, paragraphsIn, plainBlocks, quotationTest } from "./pdf-text";
import { writeText } from "./write-text";

// The library finds headings, lists and tables. But it reads no scan, shows hidden layers, and drops or jumbles some text.
// Poppler and OCR have given the right text, with no structure. So a block of the library's is kept only if their text
// bears it out, and their lines fill the gaps.

/** The most of a table's cells that may seem to carry on a sentence, and how many rows are looked at for that. */
const MOST_CARRIED_ON = 0.4;
const SAMPLED_ROWS = 10;
/** A longer text that is alone in its row is a paragraph, which the library has drawn into the table beside it. */
const LONGEST_LONE_CELL = 120;
const PAGES_OF_RUNNING_HEAD = 3;

const withoutSpaces = (text: string): string => text.replace(/\s+/g, "");

const cellTexts = (row: Cell[]): string[] => row.map((cell) => writeText(cell).trim()).filter(Boolean);

/** The library takes some running text for a table. Its cells then carry on the sentence of their neighbours. */
function isRunningText(rows: Cell[][], plain: string): boolean {
  const pairs = rows
    .slice(0, SAMPLED_ROWS)
    .map(cellTexts)
    .flatMap((texts) => texts.slice(1).map((right, at) => ({ left: texts[at], right })));
  const carriedOn = pairs.filter(({ left, right }) => /^\p{Ll}/u.test(right) && plain.includes(`${left} ${right}`));
  return carriedOn.length > pairs.length * MOST_CARRIED_ON;
}

function isParagraph(row: Cell[]): boolean {
  const [first = "", ...others] = cellTexts(row);
  return others.length === 0 && first.length > LONGEST_LONE_CELL;
}

/** The texts in a block that must each stand in the PDF as they are. */
function textsIn(block: Block): string[] {
  if (block.kind === "list") return block.items.flatMap(({ blocks }) => blocks.flatMap(textsIn));
  return block.kind === "table" ? block.rows.flatMap(cellTexts) : [writeText([block])];
}

/** Joins a word that a line's end has split, where poppler has done so. */
function withWholeWords(markdown: string, plain: string): string {
  const words = new Set(plain.match(/\p{L}+/gu));
  return markdown.replace(/(?<!\p{L})(\p{L}+)- (\p{L}+)/gu, (split, start, end) =>
    words.has(start + end) ? start + end : split,
  );
}

/** A header or footer that is on several pages is kept only where it first stands. */
function withoutRunningHeads(blocks: Block[], paragraphs: Paragraph[]): Block[] {
  const atEdges = Map.groupBy(
    paragraphs.filter(({ isAtEdge }) => isAtEdge),
    ({ lines }) => withoutSpaces(lines.join("")),
  );
  const seen = new Set<string>();
  return blocks.filter((block) => {
    const text = withoutSpaces(writeText([block]));
    if ((atEdges.get(text)?.length ?? 0) < PAGES_OF_RUNNING_HEAD) return true;
    const isFirst = !seen.has(text);
    seen.add(text);
    return isFirst;
  });
}

/** `plain` is the text of the PDF, with a form feed after each page. */
export async function readPdf(
  plain: string,
  pdf: Uint8Array,
  picturesByPage: ReadonlyMap<number, Block[]>,
  warn: Warn,
): Promise<Block[]> {
  const paragraphs = paragraphsIn(plain, picturesByPage);
  const unspaced = withoutSpaces(plain);
  const markdown = withWholeWords(await pdfAsRoughMarkdown(pdf), plain);
  const found = readRoughMarkdown(markdown, (text) => unspaced.includes(withoutSpaces(text)));
  if (found.length === 0) return paragraphs.flatMap(({ lines, pictures }) => pictures ?? plainBlocks(lines));

  const isQuoted = quotationTest(paragraphs);
  const isBorneOut = (block: Block): boolean => textsIn(block).every(isQuoted);
  let unclearTables = 0;
  const blocks = found.flatMap((block): Block[] => {
    if (block.kind !== "table") return isBorneOut(block) ? [block] : [];
    const table = { ...block, rows: block.rows.filter((row) => !isParagraph(row)) };
    if (isBorneOut(table) && !isRunningText(table.rows, plain)) return [table];
    unclearTables++;
    return isBorneOut(table) ? [paragraphOf(table.rows.map((row) => cellTexts(row).join(" ")).join("\n"))] : [];
  });
  if (unclearTables > 0) warn("layout_approximate", `What may be a table is given as lines of text: ${unclearTables}.`);
  return withMissingLines(withoutRunningHeads(blocks, paragraphs), paragraphs);
}
