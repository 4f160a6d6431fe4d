import type { Dict } from "../../../../worker/objects";
import { numberIn, numbersIn } from "../../../../worker/streams";
import type { Conforming } from "../conforming";
import { statedEncoding } from "./encodings";
import type { Font } from "./font";
import { hasWholeWidths, setWidths } from "./simple";

// A Type 3 font draws each glyph as a page would.

export type Type3Font = Font & {
  /** Each glyph's drawing, with the width that it must state. */
  drawings: Map<string, number>;
};

export function type3Font(job: Conforming, font: Dict, name: string): Type3Font {
  const { objects } = job.pdf;
  const { differences } = statedEncoding(objects, font);
  const procedures = objects.dict(font["/CharProcs"]) ?? {};
  const widths = numbersIn(objects, font["/Widths"]);
  const first = numberIn(objects, font["/FirstChar"]) ?? 0;
  const widthAt = (code: number): number => widths[code - first] || 0;
  const scale = (numbersIn(objects, font["/FontMatrix"])[0] ?? 0.001) * 1000;
  const drawings = new Map<string, number>();
  differences.forEach((glyphName, code) => {
    const drawing = procedures[glyphName ?? ""];
    if (typeof drawing === "string" && !drawings.has(drawing)) drawings.set(drawing, widthAt(code));
  });

  async function mend(): Promise<void> {
    if (!hasWholeWidths(objects, font)) setWidths(font, widthAt);
  }
  return {
    name,
    drawings,
    split: (text) => text,
    glyph(text) {
      const code = text.charCodeAt(0);
      const glyphName = differences[code] ?? "/.notdef";
      const drawn = glyphName === "/.notdef" ? undefined : drawings.get(String(procedures[glyphName]));
      if (drawn !== undefined && drawn !== widthAt(code)) job.refuse(`The font ${name} gives one glyph two widths.`);
      return { width: widthAt(code) * scale, isMissing: drawn === undefined };
    },
    mend,
    async empty() {
      const empty: Dict = {};
      for (const [glyphName, drawing] of Object.entries(procedures)) {
        empty[glyphName] = await job.pdf.addStream({}, `${drawings.get(String(drawing)) ?? 0} 0 d0`);
      }
      font["/CharProcs"] = empty;
      font["/Resources"] = {};
      await mend();
    },
  };
}
