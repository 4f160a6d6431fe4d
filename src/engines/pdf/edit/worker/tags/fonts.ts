import type { Dict, Value } from "../../../worker/objects";
import type { EditedPdf } from "../edited-pdf";
import { type Codes, type Contents, type Drawing, readDrawing } from "./drawing";

const MAPPED_CODE = /^<([\dA-F]{2})> <(?!0000>|FEFF>|FFFE>)[\dA-F]+>$/gm;

/** In scripts such as Devanagari, a glyph may be only part of a letter. It then stands for a space of no width. */
function withSilentCodes(map: string, codes: readonly number[]): string {
  const entries = codes.map((code) => `1 beginbfchar\n<${code.toString(16).padStart(2, "0")}> <200B>\nendbfchar\n`);
  return map.replace("endcmap", `${entries.join("")}endcmap`);
}

/** Gathers the characters that are drawn. PDF/UA wants each to be embedded, and to stand for some text. */
export class FontUse {
  /** Each completes "The result is not PDF/UA: …". */
  readonly faults = new Set<string>();
  /** The forms whose characters have been gathered, with what each shows. */
  readonly forms = new Map<string, Contents>();
  /** The forms that have tags of their own. Such a form may be drawn only once. */
  readonly taggedForms = new Set<string>();
  private readonly codes = new Map<Dict, Codes>();

  constructor(private readonly pdf: EditedPdf) {}

  add(resources: Dict, drawing: Drawing): void {
    const { dict } = this.pdf.objects;
    for (const [name, codes] of drawing.codes) {
      const font = dict(dict(resources["/Font"])?.[name]) ?? {};
      const all = this.codes.get(font) ?? new Map();
      this.codes.set(font, all);
      for (const [code, isSpelledOut] of codes) all.set(code, isSpelledOut && all.get(code) !== false);
    }
  }

  /** An annotation has one look, or one for each of its states. */
  async addLooks(looks: Value | undefined, depth = 0): Promise<void> {
    const { dict, catalog } = this.pdf.objects;
    const content = await this.pdf.streamData(looks);
    if (content) {
      const resources = dict(dict(looks)?.["/Resources"] ?? dict(catalog["/AcroForm"])?.["/DR"]);
      this.add(resources ?? {}, readDrawing(content.toString("latin1")));
    } else if (depth < 2) {
      for (const look of Object.values(dict(looks) ?? {})) await this.addLooks(look, depth + 1);
    }
  }

  async mend(): Promise<void> {
    const { dict } = this.pdf.objects;
    for (const [font, codes] of this.codes) {
      const keys = Object.keys(dict(font["/FontDescriptor"]) ?? {});
      if (font["/Subtype"] !== "/Type3" && !keys.some((key) => key.startsWith("/FontFile"))) {
        this.faults.add("a font, such as that of a form field, is not embedded");
        continue;
      }
      const map = (await this.pdf.streamData(font["/ToUnicode"]))?.toString("latin1");
      if (map === undefined && font["/Encoding"]) continue;
      const mapped = new Set([...(map ?? "").matchAll(MAPPED_CODE)].map(([, code = ""]) => Number.parseInt(code, 16)));
      const unmapped = [...codes.keys()].filter((code) => !mapped.has(code));
      // The first code of a subset is the box that stands for a missing character.
      if (codes.has(0)) this.faults.add("no installed font can draw some of its characters");
      else if (unmapped.length === 0) continue;
      else if (map && unmapped.every((code) => codes.get(code))) {
        font["/ToUnicode"] = await this.pdf.addStream({}, withSilentCodes(map, unmapped));
      } else this.faults.add("LibreOffice does not say which text some glyphs stand for");
    }
  }
}
