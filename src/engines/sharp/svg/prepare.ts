import serialize from "dom-serializer";
import { type AnyNode, isTag } from "domhandler";
import { parseDocument } from "htmlparser2";
import type { ReadRequest } from "../job";
import { redrawSkippedText } from "./text";
import { USES_VARIABLE, withVariablesResolved } from "./variables";

/** Escapes stay as they are written, because the document may declare entities of its own. */
const XML = { xmlMode: true, decodeEntities: false };

const textOf = (node: AnyNode): string => serialize(node, { xmlMode: true, encodeEntities: false });

/** Rewrites what librsvg would skip or get wrong. The XML must be well-formed, since this parser forgives anything. */
export function prepareSvg(xml: string, warn: ReadRequest["warn"]): string {
  const rootStart = Math.max(xml.search(/<(?:[\w-]+:)?svg[\s>]/), 0);
  let document = parseDocument(xml.slice(rootStart), XML);
  const root = document.children.find(isTag);
  if (root && USES_VARIABLE.test(xml)) document = parseDocument(textOf(withVariablesResolved(document, root)), XML);
  if (/foreignObject|flowRoot|textPath/.test(xml)) redrawSkippedText(document, warn);
  return xml.slice(0, rootStart) + textOf(document);
}
