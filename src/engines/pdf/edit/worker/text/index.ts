import { NEEDS_NO_FONT, warnOfUndrawable } from "../../../../../system/font-coverage";
import type { Reporter } from "../../../../../system/own-workers";
import type { Dict } from "../../../worker/objects";
import { hexOfCode, hexOfText } from "../../../worker/to-unicode";
import type { EditedPdf } from "../edited-pdf";
import { operands } from "../page-drawing";
import { EmbeddedFont } from "./embedded-font";
import type { ShapedGlyph } from "./harfbuzz";
import { type FontStyle, type InstalledFont, installedFonts } from "./installed-fonts";
import { familyFor, graphemesOf, inVisualOrder, type Run, runsOf } from "./runs";

/** Glyphs that stand for some characters together, from left to right. */
type Cluster = { font: EmbeddedFont; glyphs: ShapedGlyph[]; text: string; fromRight: boolean };

/** One line of text. Its lengths are for a font size of 1. */
export type Line = {
  width: number;
  /** How far its ink reaches from the baseline. */
  above: number;
  below: number;
  clusters: Cluster[];
};

type RunInFont = Run & { font: EmbeddedFont | undefined };

/** Shown for a character that no font has, because PDF/A forbids a font's own glyph for that. */
const STAND_INS = ["\u25a1", "?"];
const ZERO_WIDTH_SPACE = "\u200b";

/** Shares a cluster's characters out among its glyphs, for the readers that ignore ActualText. */
function textsOfGlyphs({ glyphs, text, fromRight }: Cluster): string[] {
  const characters = [...text];
  const texts = glyphs.map((_, at) => characters.slice(at, at === glyphs.length - 1 ? undefined : at + 1).join(""));
  return (fromRight ? texts.reverse() : texts).map((each) => each || ZERO_WIDTH_SPACE);
}

/** Readers take a cluster to start at its first glyph. If that is a mark over the letter, they would see a gap. */
function leadingBlank({ font, glyphs: [first] }: Cluster): ShapedGlyph[] {
  if (!first || (first.x === 0 && first.y === 0)) return [];
  const blanks = font.face.shape(" ", 0, 1, "ltr").filter(({ id }) => id !== 0);
  return blanks.map((blank) => ({ ...blank, advance: 0 }));
}

/**
 * Sets text of any script in embedded fonts, so that it can be searched and is valid in PDF/A.
 * Shape and show any number of lines, and then call `finish` once, before the PDF is saved.
 */
export class TextSetter {
  /** A reference to the dictionary that belongs under /Font in the resources of whatever shows the text. */
  readonly fonts: string;
  private readonly opened = new Map<InstalledFont, EmbeddedFont | undefined>();
  private readonly names = new Map<EmbeddedFont, string>();
  private readonly choices = new Map<string, EmbeddedFont | undefined>();
  private readonly missing = new Set<string>();

  private constructor(
    private readonly pdf: EditedPdf,
    private readonly installed: InstalledFont[],
  ) {
    this.fonts = pdf.objects.add({ value: {} });
  }

  static async open(pdf: EditedPdf, style: FontStyle = {}): Promise<TextSetter> {
    return new TextSetter(pdf, await installedFonts(style));
  }

  /** The first font that has all of a text. `family` is tried right after the font that was asked for. */
  private fontFor(text: string, family: string): EmbeddedFont | undefined {
    const characters = [...new Set(text)].filter((character) => character === " " || !NEEDS_NO_FONT.test(character));
    const key = `${family}\n${characters.sort().join("")}`;
    if (this.choices.has(key)) return this.choices.get(key);
    const preferred = this.installed.filter((font, at) => at === 0 || font.family === family);
    const found = [...preferred, ...this.installed].find((font) => {
      if (!characters.every(font.has)) return false;
      if (!this.opened.has(font)) this.opened.set(font, EmbeddedFont.open(font));
      return this.opened.get(font);
    });
    const font = found && this.opened.get(found);
    this.choices.set(key, font);
    return font;
  }

  /** A run's letters get one font if any has them all, since letters of two fonts do not join. */
  private splitByFont(line: string, run: Run): RunInFont[] {
    const text = line.slice(run.start, run.end);
    const family = familyFor(run.script, line);
    const forLetters = this.fontFor(text.replace(/[^\p{L}\p{M}]/gu, ""), family);
    const parts: RunInFont[] = [];
    for (const { segment, index } of graphemesOf(text)) {
      const font = (/\p{L}/u.test(segment) && forLetters) || this.fontFor(segment, family);
      const start = run.start + index;
      const last = parts.at(-1);
      if (font && last?.font === font) last.end = start + segment.length;
      else parts.push({ ...run, start, end: start + segment.length, font });
    }
    return parts;
  }

  private standIn(text: string): Cluster[] {
    const characters = [...text].filter((character) => !NEEDS_NO_FONT.test(character));
    if (characters.length === 0) return [];
    for (const character of characters) this.missing.add(character);
    for (const sign of STAND_INS) {
      const font = this.fontFor(sign, "");
      if (font) return [{ font, glyphs: font.face.shape(sign, 0, 1, "ltr"), text, fromRight: false }];
    }
    return [];
  }

  private clustersOf(line: string, { start, end, level, font }: RunInFont): Cluster[] {
    if (!font) return this.standIn(line.slice(start, end));
    const fromRight = level % 2 === 1;
    const byStart = Map.groupBy(font.face.shape(line, start, end, fromRight ? "rtl" : "ltr"), ({ cluster }) => cluster);
    const starts = [...byStart.keys()];
    return [...byStart.values()].flatMap((glyphs, at) => {
      const text = line.slice(starts[at], starts[fromRight ? at - 1 : at + 1] ?? end);
      return glyphs.some(({ id }) => id === 0) ? this.standIn(text) : [{ font, glyphs, text, fromRight }];
    });
  }

  /** Measures one line, in which a tab or a line break counts as a space. Only `show` adds glyphs to the fonts. */
  shape(text: string): Line {
    const line = text.toWellFormed().replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ");
    const runs = inVisualOrder(runsOf(line).flatMap((run) => this.splitByFont(line, run)));
    const shaped = { width: 0, above: 0, below: 0, clusters: runs.flatMap((run) => this.clustersOf(line, run)) };
    for (const { font, glyphs } of shaped.clusters) {
      const { face } = font;
      for (const { id, advance, y } of glyphs) {
        const { above, below } = face.reachOf(id);
        shaped.width += advance / face.unitsPerEm;
        shaped.above = Math.max(shaped.above, (above + y) / face.unitsPerEm);
        shaped.below = Math.max(shaped.below, (below - y) / face.unitsPerEm);
      }
    }
    return shaped;
  }

  private nameOf(font: EmbeddedFont): string {
    const name = this.names.get(font) ?? `/Set${this.names.size + 1}`;
    this.names.set(font, name);
    return name;
  }

  /** The operators that show a line in the current fill colour. `x` and `y` are the left end of its baseline. */
  show({ clusters }: Line, size: number, x: number, y: number): string {
    const operators = ["BT"];
    let pen = x;
    for (const [position, cluster] of clusters.entries()) {
      const { font, text, fromRight } = cluster;
      if (font !== clusters[position - 1]?.font) operators.push(`${this.nameOf(font)} ${operands([size])} Tf`);
      const unit = size / font.face.unitsPerEm;
      const texts = textsOfGlyphs(cluster);
      const blank = leadingBlank(cluster);
      const shown = [...blank, ...cluster.glyphs].map((glyph, at) => {
        const { code, readsAs } = font.use(glyph.id, texts[at - blank.length] ?? ZERO_WIDTH_SPACE);
        const place = operands([pen + glyph.x * unit, y + glyph.y * unit]);
        pen += glyph.advance * unit;
        return { readsAs, operators: `1 0 0 1 ${place} Tm <${hexOfCode(code)}> Tj` };
      });
      // Readers take all characters from left to right, and then turn those of right-to-left scripts around.
      const actual = fromRight ? [...text].reverse().join("") : text;
      const speaksForItself = shown.length === 1 && shown[0]?.readsAs === actual;
      if (!speaksForItself) operators.push(`/Span <</ActualText <feff${hexOfText(actual)}>>> BDC`);
      operators.push(...shown.map((glyph) => glyph.operators));
      if (!speaksForItself) operators.push("EMC");
    }
    return `${operators.join("\n")}\nET\n`;
  }

  /** Embeds the glyphs that were shown, and warns of the characters that no font has. */
  async finish(job: Pick<Reporter, "warn">): Promise<void> {
    const fonts: Dict = {};
    for (const [font, name] of this.names) fonts[name] = await font.write(this.pdf);
    this.pdf.objects.replace(this.fonts, { value: fonts });
    warnOfUndrawable(job, [...this.missing]);
  }
}
