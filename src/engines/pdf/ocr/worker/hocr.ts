import { xmlReader } from "../../../../readers/xml";

// hOCR is the XHTML in which tesseract reports paragraphs, lines and words.

/** In pixels from the picture's upper left corner. */
export type Area = { left: number; top: number; right: number; bottom: number };

/** `confidence` runs from 0 to 100. */
export type Word = Area & { text: string; confidence: number };

export type Line = Area & {
  /** In reading order. */
  words: Word[];
  /** "across" is level, whichever way the script reads. */
  runs: "across" | "down" | "up";
  /** From the top of a tall letter to the bottom of a hanging one. */
  size: number;
  /** For a level line: its baseline's distance from the picture's top at `left`, and how it falls from there. */
  baseline: { start: number; slope: number };
};

export type Paragraph = Line[];

const LINE_CLASSES = ["ocr_line", "ocr_header", "ocr_caption", "ocr_textfloat"];

/** A title is like "bbox 1 2 3 4; x_wconf 96". */
function property(title: string, name: string): number[] {
  const parts = title.split(";").map((part) => part.trim().split(" "));
  return (parts.find(([key]) => key === name) ?? []).slice(1).map(Number);
}

function areaOf(title: string): Area {
  const [left = 0, top = 0, right = 0, bottom = 0] = property(title, "bbox");
  return { left, top, right, bottom };
}

function lineOf(title: string): Line {
  const area = areaOf(title);
  const [width, height] = [area.right - area.left, area.bottom - area.top];
  const [slope, offset = 0] = property(title, "baseline");
  const [angle] = property(title, "textangle");
  // A line that runs down has no baseline, or a very steep one.
  const isSteep = slope === undefined ? height > width : Math.abs(slope) > 1;
  const runs = angle === 90 ? "up" : angle === 270 || isSteep ? "down" : "across";
  const thickness = runs === "across" ? height : width;
  const size = Math.max(1, Math.min(property(title, "x_size")[0] || thickness, 1.5 * thickness));
  return { ...area, words: [], runs, size, baseline: { start: area.bottom + offset, slope: slope ?? 0 } };
}

export function readHocr(xhtml: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let word: Word | undefined;
  const reader = xmlReader({
    open({ attributes: { class: kind = "", title = "" } }) {
      if (kind === "ocr_par") paragraphs.push([]);
      if (LINE_CLASSES.includes(kind)) paragraphs.at(-1)?.push(lineOf(title));
      if (kind !== "ocrx_word") return;
      word = { ...areaOf(title), text: "", confidence: property(title, "x_wconf")[0] ?? 0 };
      paragraphs.at(-1)?.at(-1)?.words.push(word);
    },
    close({ name }) {
      if (name === "span") word = undefined;
    },
    text(text) {
      // Tesseract puts marks of direction around some words, which would keep a search from finding them.
      if (word) word.text += text.replace(/[\s\p{Cc}\u200e\u200f\u202a-\u202e]/gu, "");
    },
  });
  reader.write(xhtml);
  reader.end();
  return keepWords(paragraphs, ({ text }) => text !== "");
}

/** Leaves out the other words, and the lines and paragraphs that are then empty. */
export function keepWords(paragraphs: readonly Paragraph[], keep: (word: Word, line: Line) => boolean): Paragraph[] {
  const filtered = (line: Line): Line => ({ ...line, words: line.words.filter((word) => keep(word, line)) });
  return paragraphs
    .map((lines) => lines.map(filtered).filter(({ words }) => words.length > 0))
    .filter((lines) => lines.length > 0);
}
