import { LANGUAGE_TAG } from "../../../../../catalog/pdf-metadata";
import { type Dict, isReference, type Objects, type Value } from "../../../worker/objects";
import { numberIn } from "../../../worker/streams";
import { textOf } from "../../../worker/strings";
import { LARGEST_MARK } from "./drawing";

// Tags that any program may have written are checked, and brought into the plain form that tree.ts reads.

const DEEPEST_TAG = 200;
const WIDEST_SPAN = 2000;

const listOf = (objects: Objects, value: Value | undefined): Value[] =>
  [objects.resolve(value)].some(Array.isArray) ? objects.list(value) : value ? [value] : [];

/** Returns why the tag cannot be used, if it cannot. */
function tidyTag(objects: Objects, tag: Dict, classes: Dict): string | undefined {
  for (const key of ["/S", "/Alt", "/ActualText", "/ID"]) if (tag[key]) tag[key] = objects.resolve(tag[key]) ?? null;
  if (!LANGUAGE_TAG.test(textOf(objects.resolve(tag["/Lang"])))) delete tag["/Lang"];
  const ofClasses = listOf(objects, tag["/C"]).flatMap((name) => listOf(objects, classes[String(name)]));
  const attributes = [...listOf(objects, tag["/A"]), ...ofClasses];
  if (ofClasses.length > 0) {
    tag["/A"] = attributes;
    delete tag["/C"];
  }
  const spans = attributes.flatMap((each) => ["/RowSpan", "/ColSpan"].map((key) => objects.dict(each)?.[key]));
  const isSound = (span: number): boolean => Number.isInteger(span) && span >= 1 && span <= WIDEST_SPAN;
  return spans.every((span) => isSound(numberIn(objects, span) ?? 1)) ? undefined : "a table's tags are damaged";
}

/** Returns why the file's tags cannot be completed, if they cannot. That completes "The result is not PDF/UA: …". */
export function tidyTags(objects: Objects): string | undefined {
  const { catalog } = objects;
  const root = objects.dict(catalog["/StructTreeRoot"]);
  if (!root) delete catalog["/StructTreeRoot"];
  else if (!isReference(catalog["/StructTreeRoot"])) catalog["/StructTreeRoot"] = objects.add({ value: root });
  const classes = objects.dict(root?.["/ClassMap"]) ?? {};
  const depths = new Map<Dict, number>(root ? [[root, 0]] : []);
  for (const [parent, depth] of depths) {
    for (const kid of listOf(objects, parent["/K"])) {
      const dict = objects.dict(kid);
      const mark = numberIn(objects, dict ? dict["/MCID"] : kid) ?? 0;
      const isBadMark = !Number.isInteger(mark) || mark < 0 || mark > LARGEST_MARK;
      if (isBadMark || depth > DEEPEST_TAG || (dict && depths.has(dict))) return "its tags are damaged";
      const isInOtherStream =
        dict?.["/StmOwn"] || (dict?.["/Stm"] && objects.dict(dict["/Stm"])?.["/Subtype"] !== "/Form");
      if (isInOtherStream || objects.isStream(dict?.["/Obj"])) return "its tags point to parts that cannot be checked";
      if (!dict?.["/S"]) continue;
      depths.set(dict, depth + 1);
      const fault = tidyTag(objects, dict, classes);
      if (fault) return fault;
    }
  }
  return undefined;
}

/** A tag can point only to an annotation that is an object of its own. */
export function tidyAnnotations(objects: Objects): void {
  for (const reference of objects.pages) {
    const page = objects.dict(reference) ?? {};
    const annotations = objects.list(page["/Annots"]).filter((each) => objects.dict(each));
    if (page["/Annots"])
      page["/Annots"] = annotations.map((each) => (isReference(each) ? each : objects.add({ value: each })));
  }
}
