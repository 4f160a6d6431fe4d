import type { Copier } from "./copier";
import type { Dict, Value } from "./syntax";

/** The lists of a layer configuration that can simply be joined. */
const JOINED_LISTS = ["/Order", "/RBGroups", "/Locked", "/AS"];

/** The optional content of a result. Without it, viewers would show what the author hid. */
export class Layers {
  private readonly groups: Value[] = [];
  private readonly hidden: Value[] = [];
  private readonly lists = new Map<string, Value[]>(JOINED_LISTS.map((key) => [key, []]));

  add(copier: Copier): void {
    const { pdf, catalog } = copier.source;
    const properties = pdf.dict(catalog["/OCProperties"]);
    const settings = pdf.dict(properties?.["/D"]) ?? {};
    const listedIn = (key: string): Set<unknown> => new Set(pdf.list(settings[key]).map((group) => pdf.dict(group)));
    const on = listedIn("/ON");
    const off = listedIn("/OFF");
    const startsOff = pdf.resolve(settings["/BaseState"]) === "/OFF";
    for (const group of pdf.list(properties?.["/OCGs"])) {
      const dict = pdf.dict(group);
      if (!dict) continue;
      this.groups.push(copier.copy(group));
      if (off.has(dict) || (startsOff && !on.has(dict))) this.hidden.push(copier.copy(group));
    }
    for (const [key, list] of this.lists) for (const item of pdf.list(settings[key])) list.push(copier.copy(item));
  }

  catalogEntries(): Dict {
    if (this.groups.length === 0) return {};
    const lists = Object.fromEntries([...this.lists].filter(([, list]) => list.length > 0));
    return { "/OCProperties": { "/OCGs": this.groups, "/D": { "/Name": "(Default", "/OFF": this.hidden, ...lists } } };
  }
}
