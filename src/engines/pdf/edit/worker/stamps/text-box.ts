import type { Size } from "../../../../../catalog/mark-layout";
import { type PdfMarkOptions, parsePadding } from "../../../../../catalog/options/stamps";
import { operands } from "../page-drawing";
import type { Artwork } from "./artwork";
import { paintWith } from "./text-artwork";

// A text's box and outline are measured in points, whatever the size of its letters.

const RENDER_MODES = { filled: 0, outlined: 1, both: 2 };

/** How far the box reaches beyond the text on each side. */
function insetsOf({ padding = "0", border_width = 0 }: PdfMarkOptions): number[] {
  return (parsePadding(padding) ?? []).map((side) => side + border_width);
}

/** What the box adds to the text's size. */
export function frameOf(options: PdfMarkOptions): Size {
  const [top = 0, right = 0, bottom = 0, left = 0] = insetsOf(options);
  return { width: left + right, height: top + bottom };
}

function boxContent({ width, height }: Size, options: PdfMarkOptions): string {
  const { background, border_width: line = 0, border_color = background ?? options.color, rounded } = options;
  const shape = `${operands([line / 2, line / 2, width - line, height - line])} re`;
  const fill = background === undefined ? "" : `${paintWith(background, "fill")}${shape} f\n`;
  const border = line === 0 ? "" : `${paintWith(border_color, "stroke")}${operands([line])} w ${shape} S\n`;
  return `q ${rounded ? 1 : 0} j\n${fill}${border}Q\n`;
}

/** Sets a text at its font size, in its box. The result is measured in points. */
export function inBox(text: Artwork, fontSize: number, options: PdfMarkOptions): Artwork {
  const { letters = "filled", outline_color = options.color } = options;
  const frame = frameOf(options);
  const size = { width: text.width * fontSize + frame.width, height: text.height * fontSize + frame.height };
  const [, , bottom = 0, left = 0] = insetsOf(options);
  const place = `${operands([fontSize, 0, 0, fontSize, left, bottom])} cm\n`;
  const outline = `${paintWith(outline_color, "stroke")}${operands([1 / fontSize])} w ${RENDER_MODES[letters]} Tr\n`;
  const content = boxContent(size, options) + place + (letters === "filled" ? "" : outline) + text.content;
  return { ...text, ...size, content };
}
