import { ConvertdError } from "../../../../../core/errors";
import type { EngineWarning, WarningCode } from "../../../../../core/warnings";
import type { Dict } from "../../../worker/objects";
import type { EditedPdf } from "../edited-pdf";
import type { Font } from "./fonts/font";
import type { Face } from "./fonts/freetype";

const MOST_NAMED = 10;

/** Each kind of loss, with its warning and the words before the list of what was lost. */
const LOSSES = {
  feature: ["features_dropped", "PDF/A forbids these, so they were left out"],
  attachment: ["features_dropped", "Only PDF/A-3 holds attachments, so these were left out"],
  font: ["font_missing", "These fonts are neither embedded nor installed, and were replaced"],
  pictures: ["font_missing", "These fonts of symbols are not embedded, and similar symbols stand in for theirs"],
  glyph: ["font_missing", "Characters were left out, because these fonts cannot draw them"],
  colour: ["color_approximate", "These were replaced by standard colour profiles"],
  metadata: ["metadata_dropped", "These properties are not in a form that PDF/A allows, and were left out"],
  damage: ["input_repaired", "Damaged parts of the pages were left out"],
} as const satisfies Record<string, [WarningCode, string]>;

export function listed(items: Iterable<string | number>): string {
  const all = [...items];
  const more = all.length > MOST_NAMED ? ` and ${all.length - MOST_NAMED} more` : "";
  return all.slice(0, MOST_NAMED).join(", ") + more;
}

/** What is known of one PDF while it is made PDF/A. */
export class Conforming {
  readonly fonts = new Map<Dict, Font>();
  /** The codes that each font shows. With each, whether the page spells out its text wherever it is shown. */
  readonly shownCodes = new Map<Font, Map<string, boolean>>();
  /** By the reference or path that each was read from. */
  readonly faces = new Map<string, Face>();
  /** The lists of resources of all that is drawn. */
  readonly resources = new Set<Dict>();
  /** Whether an instruction sets a colour in CMYK. */
  drawsInCmyk = false;
  /** Whether a font has been made anew, with an encoding of its own. */
  changesFonts = false;
  private readonly losses = new Map<keyof typeof LOSSES, Set<string>>();

  constructor(
    readonly pdf: EditedPdf,
    /** Of the standard: 1, 2 or 3. */
    readonly part: number,
    /** What a refusal calls the aim. */
    private readonly standard: string,
  ) {}

  lose(kind: keyof typeof LOSSES, what: string): void {
    this.losses.set(kind, (this.losses.get(kind) ?? new Set<string>()).add(what));
  }

  /** Whether a warning already explains a difference in the text. */
  hasLostText(): boolean {
    return this.losses.has("glyph") || this.losses.has("pictures") || this.losses.has("damage");
  }

  /** `reason` is a whole sentence. */
  refuse(reason: string): never {
    throw new ConvertdError("not_conformant", `The PDF cannot be made ${this.standard}. ${reason}`);
  }

  warnings(): EngineWarning[] {
    return [...this.losses].map(([kind, lost]) => {
      const [code, start] = LOSSES[kind];
      const words = this.standard === "PDF/UA" ? start.replace("PDF/A ", "PDF/UA ") : start;
      return { code, message: `${words}: ${listed(lost)}.` };
    });
  }

  [Symbol.dispose](): void {
    for (const face of this.faces.values()) face.close();
  }
}
