import type { Dict, Objects, Value } from "../../../worker/objects";
import { asText, textOf } from "../../../worker/strings";
import type { Conforming } from "./conforming";

// PDF calls layers optional content. PDF/A-1 has none, so there what is switched off is removed.

const DEEPEST_CONDITION = 16;

function isOn(objects: Objects, layer: Value, depth = 0): boolean {
  const [operator, ...terms] = objects.list(layer);
  if (operator && depth < DEEPEST_CONDITION) {
    const states = terms.map((term) => isOn(objects, term, depth + 1));
    return operator === "/Not" ? !states[0] : operator === "/And" ? !states.includes(false) : states.includes(true);
  }
  const usual = objects.dict(objects.dict(objects.catalog["/OCProperties"])?.["/D"]) ?? {};
  if (objects.list(usual["/OFF"]).includes(layer)) return false;
  return usual["/BaseState"] !== "/OFF" || objects.list(usual["/ON"]).includes(layer);
}

/** `condition` is a layer, or a rule over several. */
export function isRemovedLayer({ pdf: { objects }, part }: Conforming, condition: Value | undefined): boolean {
  const dict = objects.dict(condition);
  if (part > 1 || !condition || !dict) return false;
  if (dict["/Type"] !== "/OCMD") return !isOn(objects, condition);
  if (dict["/VE"]) return !isOn(objects, dict["/VE"]);
  const layers = objects.dict(dict["/OCGs"]) ? [dict["/OCGs"] ?? null] : objects.list(dict["/OCGs"]);
  const states = layers.map((layer) => isOn(objects, layer));
  const rule = String(dict["/P"] ?? "/AnyOn");
  const isWanted = (state: boolean): boolean => state === rule.endsWith("On");
  return states.length > 0 && !(rule.startsWith("/All") ? states.every(isWanted) : states.some(isWanted));
}

function layersInOrder(objects: Objects, configuration: Dict): Set<Value> {
  const found = new Set(objects.list(configuration["/Order"]));
  for (const item of found) for (const inner of objects.list(item)) found.add(inner);
  return found;
}

/** Runs once the pages have been read. */
export function mendLayers(job: Conforming): void {
  const { objects } = job.pdf;
  const properties = objects.dict(objects.catalog["/OCProperties"]);
  if (!properties) return;
  if (job.part === 1) {
    if (objects.list(properties["/OCGs"]).length > 0) job.lose("feature", "layers, with what the hidden ones held");
    delete objects.catalog["/OCProperties"];
    objects.eachDict((dict) => dict["/Subtype"] && delete dict["/OC"]);
    return;
  }
  const names = new Set<string>();
  for (const each of [properties["/D"], ...objects.list(properties["/Configs"])]) {
    const configuration = objects.dict(each) ?? {};
    let name = textOf(objects.resolve(configuration["/Name"])) || "Layers";
    while (names.has(name)) name = `${name} ${names.size + 1}`;
    names.add(name);
    configuration["/Name"] = asText(name);
    if (objects.list(configuration["/AS"]).length > 0) job.lose("feature", "layers' switching for print or zoom");
    delete configuration["/AS"];
    if (!configuration["/Order"]) continue;
    const ordered = layersInOrder(objects, configuration);
    const others = objects.list(properties["/OCGs"]).filter((layer) => !ordered.has(layer));
    configuration["/Order"] = [...objects.list(configuration["/Order"]), ...others];
  }
}
