import type { Copier } from "./copier";
import { type Dict, isString, replaceNames, textOf, textString, type Value } from "./syntax";
import { type Branches, distinctNames, type TreeNode } from "./trees";

/** The one form of a result. Fields with one name would share one value, so those of later inputs are renamed. */
export class Form {
  private readonly fields: Value[] = [];
  private readonly calculationOrder: Value[] = [];
  private readonly fonts: Dict = {};
  private readonly distinctFieldName = distinctNames();
  private readonly distinctFontName = distinctNames();
  private needsAppearances = false;

  /** Writes the fields and their widgets. Returns whether a field was renamed in a form that has scripts. */
  add(copier: Copier, branches: Branches): boolean {
    if (branches.size === 0) return false;
    const { pdf, catalog } = copier.source;
    const form = pdf.dict(catalog["/AcroForm"]) ?? {};
    const newNames = this.nameFields(copier, branches);
    const isRenamed = [...newNames].some(([name, newName]) => name !== textOf(newName));
    if (isRenamed) renameInActions(copier, newNames);
    this.addFonts(copier, form);

    const write = (node: TreeNode, isBelowName: boolean): Value => {
      const field = pdf.dict(node.value) ?? {};
      const name = pdf.resolve(field["/T"]);
      const replaced: Dict = { "/Parent": node.parent && copier.keep(node.parent.value) };
      if (isString(name) && !isBelowName) replaced["/T"] = newNames.get(textOf(name));
      replaced["/Kids"] = branches.get(node)?.map((kid) => write(kid, isBelowName || isString(name)));
      // The form's own defaults would otherwise apply to every input's fields.
      const defaults = node.parent ? {} : { "/DA": form["/DA"], "/Q": form["/Q"] };
      return copier.writer.put(copier.keep(node.value), copier.copyDict({ ...defaults, ...field }, replaced));
    };
    for (const node of branches.get(undefined) ?? []) this.fields.push(write(node, false));

    for (const field of pdf.list(form["/CO"]))
      if (!copier.isLeftOut(field)) this.calculationOrder.push(copier.copy(field));
    this.needsAppearances ||= pdf.resolve(form["/NeedAppearances"]) === "true";
    return isRenamed && copier.source.fields.nodes.some(({ value }) => pdf.dict(value)?.["/AA"]);
  }

  /** A field's full name starts with that of its topmost named ancestor, so only those need to differ. */
  private nameFields(copier: Copier, branches: Branches): Map<string, string> {
    const { pdf } = copier.source;
    const newNames = new Map<string, string>();
    const nodes = new Set(branches.get(undefined));
    for (const node of nodes) {
      const name = pdf.resolve(pdf.dict(node.value)?.["/T"]);
      if (!isString(name)) for (const kid of branches.get(node) ?? []) nodes.add(kid);
      else if (!newNames.has(textOf(name))) newNames.set(textOf(name), this.distinctFieldName(name));
    }
    return newNames;
  }

  /** Two inputs may mean different fonts by one name. */
  private addFonts(copier: Copier, form: Dict): void {
    const { pdf } = copier.source;
    const newNames = new Map<string, string>();
    for (const [name, font] of Object.entries(pdf.dict(pdf.dict(form["/DR"])?.["/Font"]) ?? {})) {
      const newName = this.distinctFontName(name);
      newNames.set(name, newName);
      this.fonts[newName] = copier.copy(font);
    }
    copier.adjustments.push((copy, original) => {
      const appearance = pdf.resolve(original["/DA"]);
      if (isString(appearance)) copy["/DA"] = replaceNames(appearance, newNames);
    });
  }

  catalogEntries(): Dict {
    if (this.fields.length === 0) return {};
    return {
      "/AcroForm": {
        "/Fields": this.fields,
        "/DR": { "/Font": this.fonts },
        "/CO": this.calculationOrder.length > 0 ? this.calculationOrder : undefined,
        "/NeedAppearances": this.needsAppearances ? "true" : undefined,
      },
    };
  }
}

/** A button that resets, submits or hides fields may list them by name. */
function renameInActions(copier: Copier, newNames: ReadonlyMap<string, string>): void {
  const { pdf } = copier.source;
  function renamed(field: Value): Value {
    const name = pdf.resolve(field);
    if (!isString(name)) return copier.copy(field);
    const [top = "", ...below] = textOf(name).split(".");
    const newName = newNames.get(top);
    return newName ? textString([textOf(newName), ...below].join(".")) : name;
  }
  copier.adjustments.push((copy, original) => {
    const action = pdf.resolve(original["/S"]);
    if (action !== "/ResetForm" && action !== "/SubmitForm" && action !== "/Hide") return;
    const key = action === "/Hide" ? "/T" : "/Fields";
    if (original[key]) copy[key] = pdf.list(original[key]).map(renamed);
  });
}
