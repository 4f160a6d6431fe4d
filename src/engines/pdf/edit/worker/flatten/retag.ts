import { inherited } from "../../../worker/field-values";
import type { Dict, Objects, Value } from "../../../worker/objects";
import { asNumber, numberIn } from "../../../worker/streams";
import { hasFlag } from "./field-look";

// The tag that pointed to an annotation now points to its drawing, so that a screen reader finds a value where it was.

type Pointer = { tag: Dict; pointer: Dict };

/** An annotation that has been drawn as a marked part of a form. */
export type Marked = { annotation: Dict; mark: number };

function roleOf(objects: Objects, widget: Dict): string {
  if (inherited(objects, widget, "/FT") !== "/Btn") return "/tv";
  if (hasFlag(objects, widget, "pushButton")) return "/pb";
  return hasFlag(objects, widget, "radio") ? "/rb" : "/cb";
}

export class Retagging {
  private readonly pointers = new Map<Dict, Pointer>();
  /** For each key of the index that leads from content to its tag: the list that holds the key, and its place there. */
  private readonly entries = new Map<number | undefined, { pairs: Value[]; at: number }>();

  constructor(private readonly objects: Objects) {
    const root = objects.dict(objects.catalog["/StructTreeRoot"]);
    if (!root) return;
    objects.eachDict((tag) => {
      for (const kid of tag["/S"] ? this.kidsOf(tag) : []) {
        const pointer = objects.dict(kid);
        const annotation = objects.dict(pointer?.["/Obj"]);
        if (pointer && annotation) this.pointers.set(annotation, { tag, pointer });
      }
    });
    const nodes = new Set([objects.dict(root["/ParentTree"])]);
    for (const node of nodes) {
      for (const kid of objects.list(node?.["/Kids"])) nodes.add(objects.dict(kid));
      const pairs = objects.list(node?.["/Nums"]);
      for (let at = 0; at < pairs.length; at += 2) this.entries.set(numberIn(objects, pairs[at]), { pairs, at });
    }
  }

  private kidsOf(tag: Dict): Value[] {
    return Array.isArray(this.objects.resolve(tag["/K"])) ? this.objects.list(tag["/K"]) : [tag["/K"] ?? null];
  }

  private entryOf(annotation: Dict): { pairs: Value[]; at: number } | undefined {
    const key = numberIn(this.objects, annotation["/StructParent"]);
    return key === undefined ? undefined : this.entries.get(key);
  }

  isTagged(annotation: Dict): boolean {
    return this.pointers.has(annotation) && this.entryOf(annotation) !== undefined;
  }

  /** Takes an annotation out of its tag, and puts `replacement` there. */
  replace(annotation: Dict, replacement: Value[] = []): void {
    const { objects } = this;
    const found = this.pointers.get(annotation);
    if (!found) return;
    this.pointers.delete(annotation);
    const { tag, pointer } = found;
    tag["/K"] = this.kidsOf(tag).flatMap((kid) => (objects.dict(kid) === pointer ? replacement : [kid]));
    if (tag["/S"] === "/Annot") tag["/S"] = "/Span";
    if (tag["/S"] !== "/Form") return;
    // This is how PDF marks a field that cannot be filled in.
    const printed = {
      "/O": "/PrintField",
      "/Role": roleOf(objects, annotation),
      "/Desc": inherited(objects, annotation, "/TU") ?? null,
    };
    tag["/A"] = [...[objects.resolve(tag["/A"]) ?? []].flat(), printed];
  }

  /** The form takes over the first annotation's key in the index, which therefore stays sorted. */
  pointTo(form: string, page: string, marked: readonly Marked[]): void {
    const entries = marked.flatMap(({ annotation }) => this.entryOf(annotation) ?? []);
    const [first] = entries;
    if (!first) return;
    first.pairs[first.at + 1] = entries.map(({ pairs, at }) => pairs[at + 1] ?? null);
    Object.assign(this.objects.dict(form) ?? {}, { "/StructParents": first.pairs[first.at] });
    for (const { annotation, mark } of marked) {
      this.replace(annotation, [{ "/Type": "/MCR", "/Pg": page, "/Stm": form, "/MCID": asNumber(mark) }]);
    }
  }
}
