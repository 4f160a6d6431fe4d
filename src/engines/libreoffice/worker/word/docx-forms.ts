import type { Document, Element } from "domhandler";
import { prepend, removeElement } from "domutils";
import { ancestor, childElements, descendant, descendants, nodesOf, writeXml } from "../../../../readers/xml-tree";
import { type Field, fieldsOf } from "./docx-fields";

const FILLED_IN_CONTROLS = ["w:text", "w:dropDownList", "w:comboBox", "w:date", "w14:checkbox", "w:showingPlcHdr"];
const WORD_2010 = "http://schemas.microsoft.com/office/word/2010/wordml";

/** Controls that are bound to a property, as on a cover page, or that wrap a building block make no form. */
function isFormControl(properties: Element): boolean {
  const names = childElements(properties).map(({ name }) => name);
  const isProperty = /coreProperties|CoverPageProperties|:Properties\[/.test(
    descendant(properties, "w:dataBinding")?.attribs["w:xpath"] ?? "",
  );
  return !isProperty && !names.includes("w:docPartObj") && names.some((name) => FILLED_IN_CONTROLS.includes(name));
}

export function countFormFields(part: Document): number {
  const fields = [...descendants(part, "w:ffData"), ...descendants(part, "w:sdtPr").filter(isFormControl)];
  // A text box is stored twice, the second time for older programs.
  return fields.filter((field) => !ancestor(field, "mc:Fallback")).length;
}

function setting(form: Element, name: string): string | undefined {
  const element = descendant(form, name);
  return element && (element.attribs["w:val"] ?? "1");
}

/** The properties and the text of the content control that does what a legacy field does. */
function controlFor(form: Element, result: string): { kind: string; text: string } {
  if (descendant(form, "w:checkBox")) {
    const checked = /^(1|true|on)$/.test(setting(form, "w:checked") ?? setting(form, "w:default") ?? "");
    const states = '<w14:checkedState w14:val="2612"/><w14:uncheckedState w14:val="2610"/>';
    const kind = `<w14:checkbox xmlns:w14="${WORD_2010}"><w14:checked w14:val="${Number(checked)}"/>${states}</w14:checkbox>`;
    return { kind, text: checked ? "☒" : "☐" };
  }
  if (descendant(form, "w:ddList")) {
    const entries = descendants(form, "w:listEntry").map(({ attribs }) => Bun.escapeHTML(attribs["w:val"] ?? ""));
    const items = entries.map((entry) => `<w:listItem w:displayText="${entry}" w:value="${entry}"/>`);
    const chosen = Number(setting(form, "w:result") ?? setting(form, "w:default") ?? 0);
    return { kind: `<w:dropDownList>${items.join("")}</w:dropDownList>`, text: entries[chosen] ?? "" };
  }
  // Word shows an empty field as five en spaces, which also give the control its width.
  return { kind: "<w:text/>", text: Bun.escapeHTML(result) || "\u2002".repeat(5) };
}

function replaceWithControl({ begin, end, result }: Field): boolean {
  const form = descendant(begin, "w:ffData");
  const first = ancestor(begin, "w:r");
  const last = ancestor(end, "w:r");
  if (!form || !first?.parent || first.parent !== last?.parent) return false;
  const siblings = childElements(first.parent);
  const runs = siblings.slice(siblings.indexOf(first), siblings.indexOf(last) + 1).filter(({ name }) => name === "w:r");
  if (descendant(first, "w:t") || descendant(last, "w:t")) return false;

  const { kind, text } = controlFor(form, result);
  const format = descendant(runs.find((run) => descendant(run, "w:t")) ?? first, "w:rPr");
  const name = `<w:alias w:val="${Bun.escapeHTML(setting(form, "w:name") ?? "")}"/>`;
  const run = `<w:r>${format ? writeXml(format) : ""}<w:t xml:space="preserve">${text}</w:t></w:r>`;
  const control = `<w:sdt><w:sdtPr>${name}${kind}</w:sdtPr><w:sdtContent>${run}</w:sdtContent></w:sdt>`;
  for (const node of nodesOf(control)) prepend(first, node);
  for (const old of runs) removeElement(old);
  return true;
}

/** LibreOffice makes PDF form fields of content controls, but not of legacy fields. Returns whether there were any. */
export function legacyFieldsToControls(part: Document): boolean {
  return fieldsOf(part).map(replaceWithControl).includes(true);
}
