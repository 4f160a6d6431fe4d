import { textContent } from "domutils";
import { ommlAsText } from "../../../readers/equations";
import { ancestor, descendant, descendants, nodesOf, parseXml, replaceWith, writeXml } from "../../../readers/xml-tree";

/**
 * Impress keeps an equation only if it is all that its shape holds. The others are rewritten as text.
 * Returns nothing if the slide has none of those.
 */
export function withInlineEquationsAsText(xml: string): string | undefined {
  const slide = parseXml(xml);
  const lost = descendants(slide, "a14:m").filter((equation) => {
    const shape = ancestor(equation, "p:txBody");
    if (!shape) return true;
    return descendants(shape, "a14:m").length > 1 || textContent(descendants(shape, "a:t")) !== "";
  });
  for (const equation of lost) {
    const format = descendant(equation, "a:rPr");
    const text = Bun.escapeHTML(ommlAsText(equation));
    // The other branch is a picture of the shape, which Impress would choose for a shape with no equation.
    const alternatives = ancestor(equation, "mc:AlternateContent");
    const choice = ancestor(equation, "mc:Choice");
    replaceWith(equation, nodesOf(`<a:r>${format ? writeXml(format) : ""}<a:t>${text}</a:t></a:r>`));
    if (!alternatives || !choice || descendant(choice, "a14:m")) continue;
    const root = descendant(slide, "p:sld");
    const namespaces = Object.entries({ ...alternatives.attribs, ...choice.attribs });
    for (const [name, value] of namespaces) if (root && name.startsWith("xmlns:")) root.attribs[name] ??= value;
    replaceWith(alternatives, choice.children);
  }
  return lost.length > 0 ? writeXml(slide) : undefined;
}
