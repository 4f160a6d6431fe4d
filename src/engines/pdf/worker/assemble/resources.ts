import type { PdfReader } from "./reader";
import { type Dict, namesIn, type Value } from "./syntax";

// Pages often share one list of pictures and fonts. A part that kept the list would keep the other pages' content.

const PRUNED_KINDS = ["/XObject", "/Font", "/Pattern", "/Shading", "/ExtGState", "/Properties"];

/** The streams that draw a page, a form, a pattern or a Type 3 font. A picture has none. */
function contentOf(pdf: PdfReader, owner: Value | undefined): Value[] {
  const dict = pdf.dict(owner) ?? {};
  if (dict["/MediaBox"]) return pdf.list(dict["/Contents"]);
  if (dict["/CharProcs"]) return Object.values(pdf.dict(dict["/CharProcs"]) ?? {}).map((glyph) => glyph ?? null);
  const isDrawn = pdf.resolve(dict["/Subtype"]) === "/Form" || dict["/BBox"] !== undefined;
  return isDrawn && owner ? [owner] : [];
}

function resourcesNamed(pdf: PdfReader, owner: Value | undefined, name: string): Value[] {
  const resources = pdf.dict(pdf.dict(owner)?.["/Resources"]);
  return PRUNED_KINDS.map((kind) => pdf.dict(resources?.[kind])?.[name] ?? null).filter((found) => found !== null);
}

/** Returns a function that gives an object's resources without those that its content never names. */
export function resourcePruner(pdf: PdfReader): (owner: Value) => Dict {
  const known = new WeakMap<Dict, Set<string>>();

  function usedNames(owner: Value): Set<string> {
    const dict = pdf.dict(owner);
    const names = (dict && known.get(dict)) ?? new Set<string>();
    if (!dict || known.has(dict)) return names;
    known.set(dict, names);
    for (const stream of contentOf(pdf, owner)) {
      for (const name of namesIn(pdf.decodedData(stream).toString("latin1"))) names.add(name);
    }
    // What a form does not find among its own resources, viewers look up among those of its page.
    for (const name of names) {
      for (const resource of resourcesNamed(pdf, owner, name)) {
        for (const inner of usedNames(resource))
          if (resourcesNamed(pdf, resource, inner).length === 0) names.add(inner);
      }
    }
    return names;
  }

  return (owner) => {
    const resources = { ...pdf.dict(pdf.dict(owner)?.["/Resources"]) };
    const names = [...usedNames(owner)];
    for (const kind of PRUNED_KINDS) {
      const all = pdf.dict(resources[kind]);
      resources[kind] = all && Object.fromEntries(names.filter((name) => all[name]).map((name) => [name, all[name]]));
    }
    return resources;
  };
}
