import type { Reporter } from "../../../../../system/own-workers";
import type { Dict } from "../../../worker/objects";
import type { EditedPdf } from "../edited-pdf";
import type { Box } from "../page-drawing";
import { TextSetter } from "../text";

export type TextBox = {
  text: string;
  box: Box;
  /** 0 fits the text to the box. */
  size: number;
  /** 0 is left, 1 centred and 2 right. */
  alignment: number;
  multiline: boolean;
};

export const LINE_HEIGHT = 1.15;
export const USUAL_SIZE = 12;
const SMALLEST_SIZE = 4;
/** How far the middle of a line lies above its baseline. */
const MIDDLE = 0.33;

/** Opens a text setter for each family that is asked for. */
export class Setters {
  private readonly opened = new Map<string, TextSetter>();

  constructor(private readonly pdf: EditedPdf) {}

  /** A form's own font may lack letters, so the installed one that is most like it stands in. */
  async like(fontName: string, resources: Dict | undefined): Promise<TextSetter> {
    const { dict } = this.pdf.objects;
    const name = String(dict(dict(resources?.["/Font"])?.[fontName])?.["/BaseFont"] ?? fontName);
    const kind = /Cour|Mono|^\/Co/.test(name) ? "Mono" : /Times|^\/Ti|(?<!Sans-?)Serif/.test(name) ? "Serif" : "Sans";
    const style = {
      family: `Liberation ${kind}`,
      bold: /Bold|Bo$/.test(name),
      italic: /Italic|Oblique|It$/.test(name),
    };
    const key = JSON.stringify(style);
    const setter = this.opened.get(key) ?? (await TextSetter.open(this.pdf, style));
    this.opened.set(key, setter);
    return setter;
  }

  async finish(reporter: Reporter): Promise<void> {
    for (const setter of this.opened.values()) await setter.finish(reporter);
  }
}

type Piece = { text: string; width: number };

/** A paragraph's words. One that is wider than `room` comes as its letters, which also suits Chinese and Thai. */
function piecesOf(setter: TextSetter, paragraph: string, room: number): Piece[] {
  const measured = (text: string): Piece => ({ text, width: setter.shape(text).width });
  const letters = (word: string): Piece[] =>
    [...new Intl.Segmenter().segment(word)].map(({ segment }) => measured(segment));
  const words = paragraph.split(/( )/).map(measured);
  return words.flatMap((word) => (word.width > room ? letters(word.text) : word));
}

function wrap(pieces: readonly Piece[], room: number): string[] {
  const lines = [""];
  let used = 0;
  for (const { text, width } of pieces) {
    if (text.trim() && used > 0 && used + width > room) {
      lines.push("");
      used = 0;
    }
    lines[lines.length - 1] += text;
    used += width;
  }
  return lines.map((line) => line.trimEnd());
}

/** Text that is too long is set smaller. In a field one could scroll to its end, and on a page one cannot. */
function layOut(setter: TextSetter, { text, box, size: asked, multiline }: TextBox): { size: number; lines: string[] } {
  const [width, height] = [box[2] - box[0], box[3] - box[1]];
  if (!multiline) {
    const fitting = width / (setter.shape(text).width || 1);
    return { size: Math.max(1, Math.min(asked || height / LINE_HEIGHT, fitting)), lines: [text] };
  }
  let size = asked || USUAL_SIZE;
  const paragraphs = text.split(/\r\n?|\n/).map((paragraph) => piecesOf(setter, paragraph, width / size));
  for (; ; size *= 0.92) {
    const lines = paragraphs.flatMap((pieces) => wrap(pieces, width / size));
    if (lines.length * size * LINE_HEIGHT <= height || size <= SMALLEST_SIZE) return { size, lines };
  }
}

/** The operators that show a text in its box, in the current colour. */
export function showInBox(setter: TextSetter, textBox: TextBox): string {
  if (!textBox.text.trim()) return "";
  const [left, bottom, right, top] = textBox.box;
  const { size, lines } = layOut(setter, textBox);
  const first = textBox.multiline ? top - size * 0.9 : (bottom + top) / 2 - size * MIDDLE;
  const shown = lines.map((text, at) => {
    const line = setter.shape(text);
    const spare = right - left - line.width * size;
    return setter.show(line, size, left + (spare * textBox.alignment) / 2, first - at * size * LINE_HEIGHT);
  });
  return shown.join("");
}

/** The height of the box that holds a text of several lines at its full size. */
export function heightInBox(setter: TextSetter, text: string, width: number, size: number): number {
  const { lines } = layOut(setter, { text, box: [0, 0, width, Infinity], size, alignment: 0, multiline: true });
  return Math.ceil(lines.length * size * LINE_HEIGHT);
}
