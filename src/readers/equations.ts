import type { Element } from "domhandler";
import { textContent } from "domutils";
import { childElements } from "./xml-tree";

// Writes an equation on one line, as in "v=(a+b)/2". ODF stores equations as MathML, and Office as OMML.

const localName = ({ name }: Element): string => name.slice(name.indexOf(":") + 1);

/** Brackets all but a single number or name. */
const operand = (text = ""): string => (/^([\d.,]+|\p{L}+|.|)$/u.test(text) ? text : `(${text})`);

function scripted(base = "", below = "", above = ""): string {
  return `${base}${below && `_${operand(below)}`}${above && `^${operand(above)}`}`;
}

const root = (radicand = "", degree = ""): string => `√${degree && `[${degree}]`}(${radicand})`;

export function mathMlAsText(element: Element): string {
  const name = localName(element);
  if (name === "annotation" || name === "mphantom") return "";
  if (name === "mspace") return " ";
  const parts = childElements(element).map(mathMlAsText);
  const [first, second, third] = parts;
  switch (name) {
    case "mfrac":
      return `${operand(first)}/${operand(second)}`;
    case "msub":
    case "munder":
    case "msubsup":
    case "munderover":
      return `${scripted(first, second, third)}${/^[∑∏∫∬∮]|^lim/.test(first ?? "") ? " " : ""}`;
    case "msup":
    case "mover":
      return scripted(first, "", second);
    case "msqrt":
      return root(parts.join(""));
    case "mroot":
      return root(first, second);
    case "mtable":
      return parts.join("; ");
    case "mtr":
      return parts.join(", ");
    default:
      return parts.length > 0 ? parts.join("") : textContent(element).replace(/\s+/g, " ");
  }
}

export function ommlAsText(element: Element): string {
  const name = localName(element);
  if (name === "t") return textContent(element);
  const children = childElements(element);
  const properties = children.filter((child) => child.name.endsWith("Pr")).flatMap(childElements);
  const sign = (key: string): string | undefined =>
    properties.find((child) => localName(child) === key)?.attribs["m:val"];
  const content = children.filter((child) => !child.name.endsWith("Pr"));
  const parts = content.map(ommlAsText);
  const part = (key: string): string | undefined => parts[content.findIndex((child) => localName(child) === key)];
  switch (name) {
    case "f":
      return `${operand(part("num"))}/${operand(part("den"))}`;
    case "sSub":
    case "sSup":
    case "sSubSup":
      return scripted(part("e"), part("sub"), part("sup"));
    case "limLow":
      return scripted(part("e"), part("lim"));
    case "limUpp":
      return scripted(part("e"), "", part("lim"));
    case "nary":
      return `${scripted(sign("chr") ?? "∫", part("sub"), part("sup"))} ${part("e") ?? ""}`;
    case "rad":
      return root(part("e"), part("deg"));
    case "acc":
      return `${part("e") ?? ""}${sign("chr") ?? "\u0302"}`;
    case "d":
      return `${sign("begChr") ?? "("}${parts.join(sign("sepChr") ?? "|")}${sign("endChr") ?? ")"}`;
    case "func":
      return parts.join(" ");
    case "m":
    case "eqArr":
      return parts.join("; ");
    case "mr":
      return parts.join(", ");
    default:
      return parts.join("");
  }
}
