import type { Copier } from "./copier";
import { isTag } from "./source";
import { type Dict, isString, type Reference, type Value, withSuffix } from "./syntax";
import { type Branches, distinctNames, nameTree, type TreeNode } from "./trees";
import type { PdfWriter } from "./writer";

/** The one structure tree of a result, which is what a screen reader follows. */
export class Tags {
  private root: Reference | undefined;
  private readonly top: Value[] = [];
  /** A page or an annotation holds a position in this list, which leads to its tags. */
  private readonly parents: Value[] = [];
  private readonly byId = new Map<string, Value>();
  private readonly roles: Dict = {};
  private readonly namespaces: Value[] = [];
  private readonly distinctRole = distinctNames();
  private inputs = 0;
  private allAreMarked = true;

  constructor(private readonly writer: PdfWriter) {}

  /** Call it before anything else of the excerpt is copied. */
  add(copier: Copier, branches: Branches): void {
    const { pdf, catalog } = copier.source;
    const sourceRoot = pdf.dict(catalog["/StructTreeRoot"]) ?? {};
    const idSuffix = ++this.inputs === 1 ? "" : `_${this.inputs}`;
    this.allAreMarked &&= pdf.resolve(pdf.dict(catalog["/MarkInfo"])?.["/Marked"]) === "true";
    this.renumberParents(copier);
    if (branches.size === 0) return;
    this.root ??= this.writer.reserve();
    const newRoles = this.addRoles(copier, pdf.dict(sourceRoot["/RoleMap"]) ?? {});
    const classes = pdf.dict(sourceRoot["/ClassMap"]) ?? {};
    for (const namespace of pdf.list(sourceRoot["/Namespaces"])) this.namespaces.push(copier.copy(namespace));
    copier.adjustments.push((copy, original) => {
      // A table's cell names its headers by their ids.
      if (!original["/Headers"] || !original["/O"]) return;
      const ids = pdf.list(original["/Headers"]).map((id) => pdf.resolve(id));
      copy["/Headers"] = ids.filter(isString).map((id) => withSuffix(id, idSuffix));
    });

    const write = (node: TreeNode): Value => {
      if (!isTag(pdf, node.value)) return copier.copy(pdf.resolve(node.value));
      const tag = { ...pdf.dict(node.value) };
      const reference = copier.keep(node.value);
      const kids = branches.get(node) ?? [];
      // Each input has its own classes, so a tag takes over the attributes of those that it is in.
      const ofClasses = pdf.list(tag["/C"]).flatMap((name) => pdf.list(classes[String(pdf.resolve(name))]));
      if (ofClasses.length > 0) tag["/A"] = [...ofClasses, ...pdf.list(tag["/A"])];
      if (!node.parent) tag["/Lang"] ??= catalog["/Lang"];
      // It would hold the words of the pages that are left out.
      if (kids.length < pdf.list(tag["/K"]).length) tag["/ActualText"] = undefined;
      const id = pdf.resolve(tag["/ID"]);
      const newId = isString(id) ? withSuffix(id, idSuffix) : undefined;
      if (newId) this.byId.set(newId, reference);
      const replaced = {
        "/S": newRoles.get(String(pdf.resolve(tag["/S"]))) ?? copier.copy(tag["/S"]),
        "/P": node.parent ? copier.keep(node.parent.value) : this.root,
        "/K": kids.map(write),
        "/ID": newId,
        "/C": undefined,
      };
      return this.writer.put(reference, copier.copyDict(tag, replaced));
    };
    for (const node of branches.get(undefined) ?? []) this.top.push(write(node));
  }

  private renumberParents(copier: Copier): void {
    const { pdf, tagParents } = copier.source;
    copier.adjustments.push((copy, original) => {
      for (const key of ["/StructParents", "/StructParent"]) {
        if (original[key] === undefined) continue;
        const parent = tagParents.get(String(pdf.resolve(original[key])));
        copy[key] = parent && this.root ? `${this.parents.push(copier.copy(parent)) - 1}` : undefined;
      }
    });
  }

  /** Two inputs may map one name of their own, such as /Quote, to different standard tags. */
  private addRoles(copier: Copier, roles: Dict): Map<string, string> {
    const { pdf } = copier.source;
    const newRoles = new Map<string, string>();
    const meaningOf = (role: string): string => String(pdf.resolve(roles[role]));
    for (const role in roles) {
      newRoles.set(role, this.roles[role] === meaningOf(role) ? role : this.distinctRole(role));
    }
    for (const [role, newRole] of newRoles) {
      const meaning = meaningOf(role);
      if (meaning[0] === "/") this.roles[newRole] ??= (meaning !== role && newRoles.get(meaning)) || meaning;
    }
    return newRoles;
  }

  catalogEntries(): Dict {
    if (!this.root) return {};
    this.writer.put(this.root, {
      "/Type": "/StructTreeRoot",
      "/K": this.top,
      "/ParentTree": this.writer.add({ "/Nums": this.parents.flatMap((parent, key) => [`${key}`, parent]) }),
      "/ParentTreeNextKey": `${this.parents.length}`,
      "/IDTree": nameTree(this.byId),
      "/RoleMap": this.roles,
      "/Namespaces": this.namespaces.length > 0 ? this.namespaces : undefined,
    });
    return { "/StructTreeRoot": this.root, "/MarkInfo": this.allAreMarked ? { "/Marked": "true" } : undefined };
  }
}
