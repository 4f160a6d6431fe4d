import type { Dict, Objects, Value } from "../../../worker/objects";
import { numberIn } from "../../../worker/streams";
import type { EditedPdf } from "../edited-pdf";
import type { Conforming } from "./conforming";
import { compositeFont } from "./fonts/composite";
import type { Font } from "./fonts/font";
import { simpleFont } from "./fonts/simple";
import { type3Font } from "./fonts/type3";
import { faultOfColourSpace, INTENTS, mendGraphicsState, mendPicture } from "./graphics";
import { asHexString, type Instruction, instructionsOf, stringOf } from "./instructions";
import { isRemovedLayer } from "./layers";
import { checkName, checkString, numberWithinLimits, plainName } from "./limits";
import { INVISIBLE, mendedText, type TextState } from "./show-text";

// Follows all that a page draws, mends it on the way, and collects the faults that cannot be mended.

const words = (text: string): Set<string> => new Set(text.split(" "));
const PAINTING = words("S s f F f* B B* b b*");
const NEEDING_NOTHING = words(
  "w J j M d i cm m l c v y h re n W W* BT ET Tz TL Ts Td TD Tm T* d1 d0 G g RG rg SC sc MP DP EX",
);
/** PDF/A allows one more, which a page needs if it becomes a picture. */
const DEEPEST_SAVING = 27;
const DEEPEST_FORM = 40;
const INLINE_FILTER = /^\/(AHx|A85|Fl|RL|CCF|DCT|(ASCIIHex|ASCII85|Flate|RunLength|CCITTFax|DCT)Decode)$/;
const FRESH: TextState = { size: 0, mode: 0, letterSpacing: 0, wordSpacing: 0 };

type Faults = Set<string>;

/** One stream while it is followed. */
type Walk = {
  content: string;
  resources: Dict;
  state: TextState;
  saved: TextState[];
  /** The open marked sections. One may be in a layer that is removed, or give the text of its glyphs. */
  sections: ("removed" | "spelled out" | "plain")[];
  faults: Faults;
  mayBeUnknown?: boolean;
  depth: number;
};

type Around = { resources: Dict; state?: TextState; depth: number };

export function resourceOf(
  objects: Objects,
  resources: Dict,
  kind: string,
  name: string | undefined,
): Value | undefined {
  const all = objects.dict(resources[kind]) ?? {};
  return all[name ?? ""] ?? Object.entries(all).find(([key]) => plainName(key) === name)?.[1];
}

/** For a Type 3 font that borrows its page's resources. A validator never ends on one that lists itself among them. */
function withoutType3Fonts(objects: Objects, resources: Dict): Dict {
  const fonts = Object.entries(objects.dict(resources["/Font"]) ?? {});
  const others = fonts.filter(([, font]) => objects.resolve(objects.dict(font)?.["/Subtype"]) !== "/Type3");
  return { ...resources, "/Font": Object.fromEntries(others) };
}

/** A page may have several streams, which count as one. Undefined if any cannot be read. */
export async function contentOf(pdf: EditedPdf, contents: Value | undefined): Promise<string | undefined> {
  const parts: string[] = [];
  for (const part of pdf.objects.isStream(contents) ? [contents] : pdf.objects.list(contents)) {
    const data = pdf.objects.isStream(part) ? await pdf.streamData(part) : "";
    if (data === undefined) return undefined;
    parts.push(data.toString("latin1"));
  }
  return parts.join("\n");
}

export class ContentMender {
  private readonly objects: Objects;
  /** The faults of each stream, for each way of setting text that it was drawn with. */
  private readonly followed = new Map<string, Map<Font | undefined, Faults[]>>();
  private readonly pictures = new Map<string, string | undefined>();

  constructor(private readonly job: Conforming) {
    this.objects = job.pdf.objects;
  }

  async mendPage(page: Dict, resources: Dict): Promise<Faults> {
    const faults: Faults = new Set();
    const mended = await this.follow(page["/Contents"], { resources, depth: 0 }, faults);
    if (mended !== undefined) page["/Contents"] = await this.job.pdf.addStream({}, mended);
    if (this.job.part === 1) delete page["/Group"];
    return faults;
  }

  /** A form, an appearance or a pattern. `glyphWidth` is given for the glyph of a Type 3 font. */
  async mendDrawing(reference: string, around: Around, glyphWidth?: number): Promise<Faults> {
    const { font, mode } = around.state ?? FRESH;
    const isFirst = !this.followed.has(reference);
    const byFont = this.followed.get(reference) ?? new Map<Font | undefined, Faults[]>();
    const byMode = byFont.get(font) ?? [];
    if (byMode[mode]) return byMode[mode];
    const faults: Faults = new Set();
    byMode[mode] = faults;
    this.followed.set(reference, byFont.set(font, byMode));
    if (around.depth > DEEPEST_FORM) this.job.refuse("Its drawings are nested too deeply.");

    const dict = this.objects.dict(reference) ?? {};
    for (const key of ["/OPI", "/Ref", "/PS", "/Subtype2"]) delete dict[key];
    // Without transparency inside it, a group looks the same as its parts.
    if (this.job.part === 1) delete dict["/Group"];
    const resources = this.objects.dict(dict["/Resources"]) ?? around.resources;
    if (glyphWidth === undefined && resources === around.resources) dict["/Resources"] ??= this.share(resources);
    const mended = await this.follow(reference, { ...around, resources }, faults, glyphWidth);
    if (mended !== undefined && isFirst) {
      for (const key of ["/Filter", "/DecodeParms", "/DL"]) delete dict[key];
      await this.job.pdf.setStream(reference, dict, mended);
    } else if (mended !== undefined && this.usesOuterFont(mended)) {
      this.job.refuse("One drawing is shown in several fonts that need mending.");
    }
    return faults;
  }

  private usesOuterFont(content: string): boolean {
    return /^(Tj|TJ|'|")$/.test(
      instructionsOf(content).find(({ operator }) => /^(T[fjJ]|'|")$/.test(operator))?.operator ?? "",
    );
  }

  private share(resources: Dict): string {
    return this.objects.add({ value: resources });
  }

  /** Returns the new content, if anything in it must change. */
  private async follow(contents: Value | undefined, around: Around, faults: Faults, glyphWidth?: number) {
    const content = (await contentOf(this.job.pdf, contents)) ?? this.job.refuse("What a page draws is damaged.");
    const { resources, depth, state = FRESH } = around;
    const walk: Walk = { content, resources, depth, faults, state: { ...state }, saved: [], sections: [] };
    this.job.resources.add(resources);
    let mended = "";
    let copied = 0;
    for (const instruction of instructionsOf(content)) {
      const { operator, start, end } = instruction;
      const isWidth = glyphWidth !== undefined && (operator === "d0" || operator === "d1");
      const own = NEEDING_NOTHING.has(operator) ? undefined : await this.mend(instruction, walk);
      const replacement = own ?? this.mendOperands(content, instruction, isWidth ? glyphWidth : undefined);
      if (replacement === undefined) continue;
      mended += `${content.slice(copied, start)} ${replacement} `;
      copied = end;
    }
    return copied > 0 ? mended + content.slice(copied) : undefined;
  }

  private mendOperands(content: string, { operands, start, end }: Instruction, first?: number): string | undefined {
    let mended = "";
    let copied = start;
    for (const operand of operands) {
      const { kind, text } = operand;
      let written = kind === "number" ? numberWithinLimits(text, this.job.part) : text;
      if (first !== undefined && operand === operands[0] && Number(text) !== first) written = first.toFixed(4);
      if (kind === "name") checkName(this.job, text);
      if (kind === "other" && operand.end - operand.start > 1000)
        checkString(this.job, stringOf(content, operand)?.length ?? 0);
      if (kind === "other" && /^<[^<]/.test(text) && (text.length % 2 === 1 || /[^\da-f<>]/i.test(text))) {
        written = asHexString(stringOf(content, operand) ?? "");
      }
      const isSloppy =
        kind === "number" && !(content.startsWith(text, operand.start) && /[^\w*'"]/.test(content[operand.end] ?? " "));
      if (written === text && !isSloppy) continue;
      mended += `${content.slice(copied, operand.start)}${written} `;
      copied = operand.end;
    }
    return copied > start ? mended + content.slice(copied, end) : undefined;
  }

  /** Returns what replaces the instruction, if anything does. */
  private async mend(instruction: Instruction, walk: Walk): Promise<string | undefined> {
    const { job, objects } = this;
    const { operator, operands } = instruction;
    const { state } = walk;
    const [first, second] = operands.map(({ text }) => text);
    const named = (kind: string, name = first): Value | undefined => resourceOf(objects, walk.resources, kind, name);
    const isRemoved = walk.sections.includes("removed");
    if (PAINTING.has(operator)) return isRemoved ? "n" : undefined;
    switch (operator) {
      case "q":
        if (walk.saved.push({ ...state }) > DEEPEST_SAVING) job.refuse("A page's drawing is nested too deeply.");
        return undefined;
      case "Q":
        walk.state = walk.saved.pop() ?? state;
        return undefined;
      case "Tc":
        state.letterSpacing = Number(first) || 0;
        return undefined;
      case "Tw":
        state.wordSpacing = Number(first) || 0;
        return undefined;
      case "Tr":
        state.mode = Number(first) & 7;
        return undefined;
      case "Tf":
        state.font = await this.fontOf(named("/Font"), walk);
        state.size = Number(second) || 0;
        return state.font ? undefined : "";
      case "Tj":
      case "TJ":
      case "'":
      case '"':
        return this.showText(instruction, walk);
      case "BMC":
      case "BDC": {
        const isLayer = first === "/OC" && job.part === 1;
        const isSpelledOut = operands.some(({ text }) => text === "/ActualText");
        if (isLayer && isRemovedLayer(job, named("/Properties", second))) walk.sections.push("removed");
        else walk.sections.push(isSpelledOut ? "spelled out" : "plain");
        return isLayer ? "/Layer BMC" : undefined;
      }
      case "EMC":
        walk.sections.pop();
        return undefined;
      case "BX":
        walk.mayBeUnknown = true;
        return undefined;
      case "ri":
        return INTENTS.includes(first ?? "") ? undefined : `${INTENTS[0]} ri`;
      case "K":
      case "k":
        job.drawsInCmyk = true;
        return undefined;
      case "CS":
      case "cs":
        job.drawsInCmyk ||= first === "/DeviceCMYK";
        return this.note(walk, faultOfColourSpace(job, named("/ColorSpace")));
      case "SCN":
      case "scn":
        return this.usePattern(named("/Pattern", operands.at(-1)?.text), walk);
      case "sh":
        return isRemoved
          ? ""
          : this.note(walk, faultOfColourSpace(job, objects.dict(named("/Shading"))?.["/ColorSpace"]));
      case "gs":
        return this.useGraphicsState(named("/ExtGState"), walk);
      case "Do":
        return isRemoved ? "" : this.drawObject(named("/XObject"), walk);
      case "ID":
        return isRemoved ? "" : this.drawInlinePicture(instruction, walk);
      default:
        // Viewers skip an operator that they do not know. After BX, a page expects them to.
        if (!walk.mayBeUnknown) job.lose("damage", "instructions that mean nothing");
        return "";
    }
  }

  private note(walk: Walk, ...faults: (string | undefined)[]): undefined {
    for (const fault of faults) if (fault) walk.faults.add(fault);
  }

  private async fontOf(value: Value | undefined, walk: Walk): Promise<Font | undefined> {
    const { job, objects } = this;
    const dict = objects.dict(value);
    if (!dict) return undefined;
    const known = job.fonts.get(dict);
    if (known) return known;
    const subtype = String(objects.resolve(dict["/Subtype"]));
    const name = plainName(String(objects.resolve(dict["/BaseFont"]) ?? "/Unnamed")).slice(1);
    dict["/Type"] = "/Font";
    if (subtype !== "/Type3") {
      dict["/BaseFont"] ??= `/${name}`;
      if (!/^\/(Type[01]|MMType1|TrueType)$/.test(subtype)) dict["/Subtype"] = "/Type1";
      const font = await (subtype === "/Type0" ? compositeFont : simpleFont)(job, dict, name);
      job.fonts.set(dict, font);
      return font;
    }
    const font = type3Font(job, dict, name);
    job.fonts.set(dict, font);
    dict["/Resources"] ??= this.share(withoutType3Fonts(objects, walk.resources));
    const around = { resources: objects.dict(dict["/Resources"]) ?? {}, depth: walk.depth + 1 };
    for (const [drawing, width] of font.drawings) {
      for (const fault of await this.mendDrawing(drawing, around, width)) font.fault = fault;
    }
    return font;
  }

  private showText(instruction: Instruction, walk: Walk): string | undefined {
    const { operator, operands } = instruction;
    const { state } = walk;
    if (operator === '"')
      [state.wordSpacing = 0, state.letterSpacing = 0] = operands.map(({ text }) => Number(text) || 0);
    if (!state.font) this.job.lose("damage", "text without a font");
    if (!state.font || walk.sections.includes("removed")) return operator.startsWith("T") ? "" : "T*";
    if (state.mode !== INVISIBLE) this.note(walk, state.font.fault);
    return mendedText(this.job, walk.content, instruction, state, walk.sections.includes("spelled out"));
  }

  private async drawInside(walk: Walk, reference: Value | undefined, state?: TextState): Promise<undefined> {
    if (!this.objects.isStream(reference)) return;
    const around = { resources: walk.resources, state, depth: walk.depth + 1 };
    this.note(walk, ...(await this.mendDrawing(String(reference), around)));
  }

  private async usePattern(value: Value | undefined, walk: Walk): Promise<undefined> {
    const pattern = this.objects.dict(value);
    if (!pattern) return;
    this.note(walk, faultOfColourSpace(this.job, this.objects.dict(pattern["/Shading"])?.["/ColorSpace"]));
    await this.useGraphicsState(pattern["/ExtGState"], walk);
    await this.drawInside(walk, value);
  }

  private async useGraphicsState(value: Value | undefined, walk: Walk): Promise<string | undefined> {
    const settings = this.objects.dict(value);
    if (!settings) return "";
    const [font, size] = this.objects.list(settings["/Font"]);
    if (font)
      walk.state = { ...walk.state, font: await this.fontOf(font, walk), size: numberIn(this.objects, size) ?? 0 };
    this.note(walk, mendGraphicsState(this.job, settings));
    return this.drawInside(walk, this.objects.dict(settings["/SMask"])?.["/G"]);
  }

  private async drawObject(value: Value | undefined, walk: Walk): Promise<string | undefined> {
    const dict = this.objects.dict(value);
    const subtype = this.objects.resolve(dict?.["/Subtype"]);
    if (isRemovedLayer(this.job, dict?.["/OC"])) return "";
    if (subtype === "/Form" && dict?.["/Subtype2"] !== "/PS") return this.drawInside(walk, value, walk.state);
    if (subtype !== "/Image") {
      if (dict) this.job.lose("feature", "PostScript");
      else this.job.lose("damage", "a picture or drawing that is missing");
      return "";
    }
    const reference = String(value);
    if (!this.pictures.has(reference)) this.pictures.set(reference, await mendPicture(this.job, reference));
    return this.note(walk, this.pictures.get(reference));
  }

  private drawInlinePicture({ operands, start, end }: Instruction, walk: Walk): string | undefined {
    const texts = operands.map(({ text }) => text);
    const after = (...keys: string[]): string[] =>
      texts.slice(texts.findIndex((text) => keys.includes(text)) + 1 || texts.length);
    const [filter, ...rest] = after("/F", "/Filter");
    const filters = filter === "[" ? rest.slice(0, rest.indexOf("]")) : filter ? [filter] : [];
    if (filters.some((name) => !INLINE_FILTER.test(name))) this.note(walk, "a picture in LZW encoding");
    if (this.job.part === 1 && after("/BPC", "/BitsPerComponent")[0] === "16") this.note(walk, "a picture of 16 bits");
    const space = resourceOf(this.objects, walk.resources, "/ColorSpace", after("/CS", "/ColorSpace")[0]);
    this.note(walk, faultOfColourSpace(this.job, space));
    this.job.drawsInCmyk ||= texts.includes("/CMYK") || texts.includes("/DeviceCMYK");
    const headEnd = operands.at(-1)?.end ?? start;
    const head = walk.content.slice(start, headEnd);
    const mended = head.replace(/\/(I|Interpolate)\s+true|\/Intent\s*\/\w+/g, " ");
    return mended === head ? undefined : mended + walk.content.slice(headEnd, end);
  }
}
