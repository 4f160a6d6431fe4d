import { COMMENT_METADATA, PRIVATE_DATA } from "../metadata";
import { blankJpegTags } from "../photo-tags";
import type { Source, SourcePage } from "./source";
import { type Dict, isDict, Reference, type Value } from "./syntax";
import { type Branches, branchesTo, type Tree, type TreeNode } from "./trees";
import type { PdfWriter } from "./writer";

/** The pages of one input that go into a result. */
export type Excerpt = {
  source: Source;
  /** In order, and none twice. */
  pages: readonly SourcePage[];
  stripMetadata: boolean;
  /** Set when pages are left out. It gives the resources that an object really uses. */
  pruneResources?: (owner: Value) => Dict;
};

/** Changes a dictionary while it is copied. `copy` has the result's references, and `original` the input's. */
type Adjustment = (copy: Dict, original: Dict) => void;

/** Copies values from an input to a result, along with every object that they name, under new numbers. */
export class Copier {
  readonly source: Source;
  readonly adjustments: Adjustment[] = [];
  private readonly copies = new Map<number, Reference>();
  private readonly waiting: { original: Reference; copy: Reference }[] = [];

  constructor(
    readonly excerpt: Excerpt,
    readonly writer: PdfWriter,
  ) {
    this.source = excerpt.source;
  }

  get isWhole(): boolean {
    return this.excerpt.pages.length === this.source.pages.length;
  }

  /**
   * Keeps a page, an annotation, a field or a tag, which the caller then writes.
   * A reference to any other of these becomes null, so all must be kept before anything is copied.
   */
  keep(value: Value): Reference {
    const { id } = this.source.pdf.indirect(value);
    const copy = this.copies.get(id) ?? this.writer.reserve();
    this.copies.set(id, copy);
    return copy;
  }

  isLeftOut(value: Value | undefined): boolean {
    return value instanceof Reference && this.source.structure.has(value.id) && !this.copies.has(value.id);
  }

  /** The branches of a tree that lead to the excerpt's pages. */
  branches(tree: Tree, stays: (node: TreeNode) => boolean = () => true): Branches {
    const nodes = this.isWhole
      ? tree.nodes
      : this.excerpt.pages.flatMap((page) => tree.byPage.get(page.position) ?? []);
    return branchesTo(nodes.filter(stays));
  }

  /** Names the page itself, so that no name can lead into another input. Undefined if that page is left out. */
  destination(value: Value | undefined): Value[] | undefined {
    const found = this.source.destination(value);
    if (!found || this.isLeftOut(found.page.reference)) return undefined;
    return [found.page.reference, ...found.view].map((item) => this.copy(item));
  }

  copy(value: Value | undefined): Value {
    if (value instanceof Reference) return this.copyReference(value);
    if (Array.isArray(value)) return value.map((item) => this.copy(item));
    return isDict(value) ? this.copyDict(value) : (value ?? null);
  }

  /** `replaced` holds values that are the result's already. The original's values for those keys are not followed. */
  copyDict(original: Dict, replaced: Dict = {}, owner: Value = original): Dict {
    const changes = { ...this.changesTo(original, owner), ...replaced };
    const copy: Dict = {};
    for (const key in original) if (!(key in changes)) copy[key] = this.copy(original[key]);
    Object.assign(copy, changes);
    for (const adjust of this.adjustments) adjust(copy, original);
    return copy;
  }

  /** Writes every object that the copied values name. */
  finish(): void {
    const { pdf } = this.source;
    for (let next = this.waiting.pop(); next; next = this.waiting.pop()) {
      const { original, copy } = next;
      const dict = pdf.dict(original);
      const data = pdf.rawData(original);
      if (!dict || !data) {
        this.writer.put(copy, this.copy(pdf.resolve(original)));
        continue;
      }
      if (this.excerpt.stripMetadata && pdf.resolve(pdf.list(dict["/Filter"])[0]) === "/DCTDecode") blankJpegTags(data);
      this.writer.putStream(copy, this.copyDict(dict, { "/Length": undefined }, original), data);
    }
  }

  private copyReference(original: Reference): Reference | null {
    const known = this.copies.get(original.id);
    if (known) return known;
    const { pdf } = this.source;
    // A page that an earlier edit took out of the page tree is no part of the document either.
    const isStrayPage = pdf.dict(original)?.["/Type"] === "/Page";
    if (this.isLeftOut(original) || isStrayPage || pdf.resolve(original) === undefined) return null;
    const copy = this.keep(original);
    this.waiting.push({ original, copy });
    return copy;
  }

  private changesTo(dict: Dict, owner: Value): Dict {
    const { pdf } = this.source;
    const { stripMetadata, pruneResources } = this.excerpt;
    const changes: Dict = {};
    if (stripMetadata) {
      const isComment = dict["/Rect"] && dict["/Subtype"] && pdf.resolve(dict["/Subtype"]) !== "/Widget";
      for (const key of isComment ? COMMENT_METADATA : []) changes[key] = undefined;
      for (const key of PRIVATE_DATA) if (key in dict) changes[key] = undefined;
    }
    if (pruneResources) {
      // An editor's private data may hold the whole document.
      if (dict["/PieceInfo"]) changes["/PieceInfo"] = undefined;
      if (dict["/Resources"]) changes["/Resources"] = this.copy(pruneResources(owner));
      if (dict["/DR"]) changes["/DR"] = { "/Font": this.copy(pdf.dict(dict["/DR"])?.["/Font"]) };
    }
    if (dict["/Dest"] && dict["/Rect"]) changes["/Dest"] = this.destination(dict["/Dest"]);
    if (dict["/D"] && pdf.resolve(dict["/S"]) === "/GoTo") changes["/D"] = this.destination(dict["/D"]) ?? [];
    return changes;
  }
}
