import { mkdirSync } from "node:fs";
import type { Mark } from "../../../../../catalog/mark-layout";
import { ConvertdError } from "../../../../../core/errors";
import { pdfaPart } from "../../../worker/claims";
import { PRIVATE_DATA } from "../../../worker/metadata";
import { type Dict, isReference, type Objects, type Value } from "../../../worker/objects";
import { inherited } from "../../../worker/page-tree";
import { numberIn } from "../../../worker/streams";
import { dropPdfuaClaim, xmpOf } from "../document-xmp";
import type { EditContext } from "../edit";
import { EditedPdf } from "../edited-pdf";
import { addForm, bracketsFor, contentsOf, type Matrix, operands, viewOf } from "../page-drawing";
import type { Artwork } from "./artwork";

/** These describe the other document, or lead back to its pages and tags. */
const NOT_COPIED = [...PRIVATE_DATA, "/StructParent", "/StructParents", "/Parent", "/AF"];

const ANNOTATIONS: Record<string, string> = { "/Link": "links", "/Widget": "form fields" };

/** A composite font has its program in the font that it names, and a Type 3 font needs none. */
function isFontWithoutProgram(objects: Objects, dict: Dict): boolean {
  if (!/^\/(Type1|MMType1|TrueType|CIDFontType[02])$/.test(String(objects.resolve(dict["/Subtype"])))) return false;
  return !Object.keys(objects.dict(dict["/FontDescriptor"]) ?? {}).some((key) => key.startsWith("/FontFile"));
}

function inverseOf([a, b, c, d, e, f]: Matrix): Matrix {
  const area = a * d - b * c;
  return [d / area, -b / area, -c / area, a / area, (c * f - d * e) / area, (b * e - a * f) / area];
}

/** Another PDF, whose pages become artwork in the one that is being edited. They stay as they are drawn there. */
export class Stationery {
  /** By the reference in the other file. */
  private readonly copies = new Map<string, string>();
  private readonly waiting: [original: string, copy: string][] = [];
  private readonly pages = new Map<number, Artwork>();
  private readonly leftOut = new Set<string>();
  private lacksFont = false;

  private constructor(
    private readonly target: EditedPdf,
    private readonly source: EditedPdf,
    private readonly kind: Mark["kind"],
  ) {}

  static async open(target: EditedPdf, path: string, kind: Mark["kind"]): Promise<Stationery> {
    const folder = target.scratchPath("stationery");
    mkdirSync(folder);
    return new Stationery(target, await EditedPdf.open(path, folder), kind);
  }

  private copy(value: Value | undefined): Value {
    if (isReference(value)) return this.copyReference(value);
    if (Array.isArray(value)) return value.map((item) => this.copy(item));
    return typeof value === "object" && value !== null ? this.copyDict(value) : (value ?? null);
  }

  private copyDict(dict: Dict): Dict {
    this.lacksFont ||= isFontWithoutProgram(this.source.objects, dict);
    const entries = Object.entries(dict).filter(([key]) => !NOT_COPIED.includes(key));
    return Object.fromEntries(entries.map(([key, value]) => [key, this.copy(value)]));
  }

  private copyReference(original: string): string {
    const known = this.copies.get(original);
    if (known) return known;
    const copy = this.target.objects.add({ value: null });
    this.copies.set(original, copy);
    this.waiting.push([original, copy]);
    return copy;
  }

  private async copyWhatIsNamed(): Promise<void> {
    const { source, target } = this;
    for (let next = this.waiting.pop(); next; next = this.waiting.pop()) {
      const [original, copy] = next;
      const stream = await source.stream(original);
      if (stream) await target.setStream(copy, this.copyDict(stream.dict), await stream.read());
      else target.objects.replace(copy, { value: this.copy(source.objects.resolve(original)) });
    }
  }

  private async contentOf(page: Dict): Promise<Buffer> {
    const contents = contentsOf(this.source.objects, page);
    const { before, after } = await bracketsFor(this.source, contents);
    const parts: Buffer[] = [Buffer.from(before)];
    for (const stream of contents) {
      const data = await this.source.streamData(stream);
      if (!data) throw new ConvertdError("corrupt_input", "The PDF that image names has a page that cannot be read.");
      parts.push(data, Buffer.from("\n"));
    }
    return Buffer.concat([...parts, Buffer.from(after)]);
  }

  private async importPage(page: Dict): Promise<Artwork> {
    const { objects } = this.source;
    const { width, height, matrix } = viewOf(objects, page);
    const upright = Buffer.from(`${operands(inverseOf(matrix))} cm\n`);
    const resources = this.copy(inherited(objects, page, "/Resources") ?? {});
    const content = Buffer.concat([upright, await this.contentOf(page)]);
    const form = await addForm(this.target, [0, 0, width, height], resources, content);
    await this.copyWhatIsNamed();
    for (const annotation of objects.list(page["/Annots"])) {
      const subtype = objects.resolve(objects.dict(annotation)?.["/Subtype"]);
      if (subtype) this.leftOut.add(ANNOTATIONS[String(subtype)] ?? "comments");
    }
    return { kind: this.kind, width, height, content: "/Page Do\n", resources: { "/XObject": { "/Page": form } } };
  }

  /** From 0. The last page stands in for all that would follow it. */
  async page(wanted: number): Promise<Artwork> {
    const { objects } = this.source;
    const position = Math.min(wanted, objects.pages.length - 1);
    const artwork = this.pages.get(position) ?? (await this.importPage(objects.dict(objects.pages[position]) ?? {}));
    this.pages.set(position, artwork);
    return artwork;
  }

  /** For the page that a photo has become: the same artwork, measured in the photo's pixels whatever its resolution. */
  async inPixels(): Promise<Artwork> {
    const { objects } = this.source;
    const artwork = await this.page(0);
    const resources = objects.dict(inherited(objects, objects.dict(objects.pages[0]) ?? {}, "/Resources"));
    const photo = objects.dict(Object.values(objects.dict(resources?.["/XObject"]) ?? {})[0]);
    const longest = Math.max(...["/Width", "/Height"].map((side) => numberIn(objects, photo?.[side]) ?? 1));
    const factor = longest / Math.max(artwork.width, artwork.height);
    const content = `${operands([factor, 0, 0, factor, 0, 0])} cm\n${artwork.content}`;
    return { ...artwork, width: artwork.width * factor, height: artwork.height * factor, content };
  }

  /** Lists the copied layers in the edited PDF, where those that were hidden stay hidden. */
  private listLayers(): void {
    const [from, to] = [this.source.objects, this.target.objects];
    const layers = from.dict(from.catalog["/OCProperties"]);
    const shown = from.dict(layers?.["/D"]);
    const isHidden = (layer: Value): boolean =>
      from.resolve(shown?.["/BaseState"]) === "/OFF"
        ? !from.list(shown?.["/ON"]).includes(layer)
        : from.list(shown?.["/OFF"]).includes(layer);
    for (const layer of from.list(layers?.["/OCGs"])) {
      const copy = this.copies.get(String(layer));
      if (!copy) continue;
      const own = to.dict(to.catalog["/OCProperties"]) ?? {};
      const view = { "/Name": "u:Default", ...to.dict(own["/D"]) } as Dict;
      const lists = [isHidden(layer) ? "/OFF" : "/ON", ...(view["/Order"] ? ["/Order"] : [])];
      for (const key of lists) view[key] = [...to.list(view[key]), copy];
      to.catalog["/OCProperties"] = { ...own, "/OCGs": [...to.list(own["/OCGs"]), copy], "/D": view };
    }
  }

  async finish(context: EditContext): Promise<void> {
    this.listLayers();
    if (this.leftOut.size > 0) {
      const message = `A watermark takes only what its pages draw, so its ${[...this.leftOut].join(" and ")} were left out.`;
      context.warn("features_dropped", message);
    }
    // A PDF/A file gets its fonts at the end of the pass.
    if (this.lacksFont && pdfaPart(await xmpOf(this.target)) === undefined) {
      await dropPdfuaClaim(this.target, context, "The watermark has a font that is not embedded");
    }
  }
}
