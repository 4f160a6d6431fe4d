import { type Dict, isReference, type Objects, type Value } from "../../../worker/objects";
import { asNumber, numberIn } from "../../../worker/streams";
import { asText, textOf } from "../../../worker/strings";

// A PDF's tags are a tree. Its leaves point to marked parts of a page's content, and to annotations.

export type Tag = {
  dict: Dict;
  /** Undefined for a tag that is not yet in the file. */
  reference?: string;
  /** The standard type that its own name stands for, such as "/P". */
  type: string;
  kids: Kid[];
};

/** A mark lies in its page's own content, or in a `form` that the page draws. */
export type Leaf = { page: string; mark: number; form?: string } | { page: string; annotation: string };

export type Kid = Tag | Leaf;

const STANDARD_TYPE =
  /^\/(Document|Part|Art|Sect|Div|BlockQuote|Caption|TOC|TOCI|Index|NonStruct|Private|P|H[1-6]?|L|LI|Lbl|LBody|Table|TR|TH|TD|THead|TBody|TFoot|Span|Quote|Note|Reference|BibEntry|Code|Link|Annot|Ruby|RB|RT|RP|Warichu|WT|WP|Figure|Formula|Form)$/;

export const isTag = (kid: Kid): kid is Tag => "kids" in kid;

export const newTag = (type: string, kids: Kid[] = []): Tag => ({ dict: { "/S": type }, type, kids });

export function setType(tag: Tag, type: string): void {
  tag.type = type;
  tag.dict["/S"] = type;
}

/** A tag and all below it, in reading order. */
export function* tagsIn(tag: Tag): Generator<Tag> {
  yield tag;
  for (const kid of tag.kids) if (isTag(kid)) yield* tagsIn(kid);
}

export const leavesIn = (kid: Kid): Leaf[] => (isTag(kid) ? kid.kids.flatMap(leavesIn) : [kid]);

/** The dictionaries that hold a tag's attributes, such as a cell's span. */
export function attributesOf(objects: Objects, tag: Tag): Dict[] {
  return [objects.resolve(tag.dict["/A"])]
    .flat()
    .map(objects.dict)
    .filter((each) => each !== undefined);
}

/** LibreOffice names a paragraph's tag after its style, and the role map says which standard type that is. */
function typeOf(name: string, roles: Dict): string {
  if (STANDARD_TYPE.test(name)) return name;
  // A style that a script has written may be a heading by its name alone.
  const level = /^\/heading ([1-6])$/i.exec(name)?.[1];
  if (level) roles[name] = `/H${level}`;
  // A role may lead to a standard type through others.
  const chain = new Set([name]);
  for (const role of chain) if (!STANDARD_TYPE.test(role)) chain.add(String(roles[role] ?? "/Div"));
  roles[name] = [...chain].find((role) => STANDARD_TYPE.test(role)) ?? "/Div";
  return String(roles[name]);
}

export function readTags(objects: Objects, root: Dict): Tag {
  // A standard type may not be given another meaning.
  const given = Object.entries(objects.dict(root["/RoleMap"]) ?? {});
  const roles: Dict = Object.fromEntries(given.filter(([name]) => !STANDARD_TYPE.test(name)));
  root["/RoleMap"] = roles;
  const pages = new Set(objects.pages);

  function read(value: Value | undefined, pageAbove: Value | undefined): Kid[] {
    const dict = objects.dict(value);
    const page = String(dict?.["/Pg"] ?? pageAbove);
    if (dict?.["/S"]) {
      const type = typeOf(String(dict["/S"]), roles);
      return [{ dict, reference: isReference(value) ? value : undefined, type, kids: kidsOf(dict, page) }];
    }
    if (!pages.has(page)) return [];
    if (dict?.["/Obj"]) return objects.dict(dict["/Obj"]) ? [{ page, annotation: String(dict["/Obj"]) }] : [];
    const mark = numberIn(objects, dict ? dict["/MCID"] : value);
    return mark === undefined ? [] : [{ page, mark, form: dict?.["/Stm"] ? String(dict["/Stm"]) : undefined }];
  }
  function kidsOf(dict: Dict, page: string | undefined): Kid[] {
    const kids = Array.isArray(objects.resolve(dict["/K"])) ? objects.list(dict["/K"]) : [dict["/K"]];
    return kids.flatMap((kid) => read(kid, page));
  }

  const top = kidsOf(root, undefined);
  const [only] = top;
  return top.length === 1 && only && isTag(only) && only.type === "/Document" ? only : newTag("/Document", top);
}

/** Writes the tree, with the two indexes that lead back into it: from content to tag, and from a note's id to its tag. */
export function writeTags(objects: Objects, root: Dict, document: Tag): void {
  const tagsOfMarks = new Map<string, Value[]>(objects.pages.map((page) => [page, []]));
  const parents: Value[] = [...tagsOfMarks.values()];
  const ids = new Map<string, string>();

  function writeLeaf(leaf: Leaf, tag: Tag, reference: string): Value {
    if ("annotation" in leaf) {
      const annotation = objects.dict(leaf.annotation) ?? {};
      annotation["/StructParent"] = asNumber(parents.push(reference) - 1);
      return { "/Type": "/OBJR", "/Obj": leaf.annotation, "/Pg": leaf.page };
    }
    if (leaf.form && !tagsOfMarks.has(leaf.form)) {
      const own: Value[] = [];
      tagsOfMarks.set(leaf.form, own);
      Object.assign(objects.dict(leaf.form) ?? {}, { "/StructParents": asNumber(parents.push(own) - 1) });
    }
    const marks = tagsOfMarks.get(leaf.form ?? leaf.page) ?? [];
    marks[leaf.mark] = reference;
    tag.dict["/Pg"] ??= leaf.page;
    const mark = asNumber(leaf.mark);
    if (leaf.form) return { "/Type": "/MCR", "/MCID": mark, "/Pg": leaf.page, "/Stm": leaf.form };
    return tag.dict["/Pg"] === leaf.page ? mark : { "/Type": "/MCR", "/MCID": mark, "/Pg": leaf.page };
  }
  function write(tag: Tag, parent: Value): string {
    const { dict } = tag;
    const reference = tag.reference ?? objects.add({ value: dict });
    if (!tagsOfMarks.has(String(dict["/Pg"]))) delete dict["/Pg"];
    if (tag.type === "/Note" || dict["/ID"]) {
      // A table's cells name their headers by these ids, so a sound one stays.
      let id = textOf(dict["/ID"]);
      for (let number = ids.size; !/^[!-~]+$/.test(id) || ids.has(id); number++) id = `id${number}`;
      dict["/ID"] = asText(id);
      ids.set(id, reference);
    }
    dict["/P"] = parent;
    dict["/K"] = tag.kids.map((kid) => (isTag(kid) ? write(kid, reference) : writeLeaf(kid, tag, reference)));
    return reference;
  }

  root["/K"] = [write(document, objects.catalog["/StructTreeRoot"] ?? null)];
  for (const [position, page] of objects.pages.entries()) {
    Object.assign(objects.dict(page) ?? {}, { "/StructParents": asNumber(position), "/Tabs": "/S" });
  }
  root["/ParentTree"] = objects.add({ value: { "/Nums": parents.flatMap((parent, key) => [asNumber(key), parent]) } });
  root["/ParentTreeNextKey"] = asNumber(parents.length);
  const names = [...ids.keys()].sort().flatMap((id) => [asText(id), ids.get(id) ?? null]);
  root["/IDTree"] = ids.size > 0 ? objects.add({ value: { "/Names": names } }) : null;
}
