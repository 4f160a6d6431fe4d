import type { AtRule, Declaration, Root, Rule } from "postcss";
import parseValue from "postcss-value-parser";
import { parseCss, parseImport } from "../../../../readers/html/css";
import { type Book, dataAddress, resolve } from "./book";

// All chapters share one page, so each style sheet is confined to the chapters that use it.

/** The class of the element that stands for a chapter's body. */
export const BODY_CLASS = "epub-body";

const MAX_IMPORT_DEPTH = 8;
const LEADING_ROOT = /^(html|:root)((?:[.#[:][^\s>]*)?)(?![\w-])\s*>?\s*/i;
const BODY = /(^|[\s>])body(?![\w-])/i;

/** `scope` is a class of the element that stands for a chapter's root. */
function confined(selector: string, scope: string): string {
  // XML names an attribute's prefix with a bar. In HTML, the prefix and its colon are part of the name.
  const plain = selector.replace(/\[\s*(\w+)\|(?!=)/g, "[$1\\:");
  const [root = "", , ofRoot = ""] = LEADING_ROOT.exec(plain) ?? [];
  return `.${scope}${ofRoot} ${plain.slice(root.length).replace(BODY, `$1.${BODY_CLASS}`)}`.trim();
}

/** Makes a data: URI of each font and picture of the book that a CSS value names. */
export async function withFilesInline(book: Book, value: string, from: string): Promise<string> {
  if (!/url\(/i.test(value)) return value;
  const parsed = parseValue(value);
  const references: parseValue.Node[] = [];
  parsed.walk((node) => {
    if (node.type === "function" && node.value.toLowerCase() === "url" && node.nodes[0]) references.push(node.nodes[0]);
  });
  for (const reference of references) {
    if (reference.value.startsWith("#")) continue;
    reference.value = (await dataAddress(book, reference.value, from)) ?? reference.value;
  }
  return parsed.toString();
}

/** `importers` are the paths of the sheets that lead to this one. */
async function selfContained(book: Book, css: string, from: string, importers: string[]): Promise<Root> {
  const sheet = parseCss(css.replace(/^\ufeff/, ""));
  // A reader's screen has no use for the margins of paper, and the request chooses the paper.
  sheet.walkAtRules(/^(page|charset|namespace)$/i, (rule) => void rule.remove());
  const declarations: Declaration[] = [];
  sheet.walkDecls((declaration) => void declarations.push(declaration));
  for (const declaration of declarations) declaration.value = await withFilesInline(book, declaration.value, from);

  const imports: AtRule[] = [];
  sheet.walkAtRules(/^import$/i, (rule) => void imports.push(rule));
  for (const rule of imports) {
    const path = resolve(parseImport(rule.params).reference, from)?.path;
    const isNew = path && !importers.includes(path) && importers.length < MAX_IMPORT_DEPTH;
    const imported = isNew && (await book.read(path));
    if (imported) rule.replaceWith((await selfContained(book, imported.toString(), path, [path, ...importers])).nodes);
    else rule.remove();
  }
  return sheet;
}

const isKeyframe = ({ parent }: Rule): boolean => parent?.type === "atrule" && /keyframes$/i.test(parent.name);

/** A sheet that lies at `from`, with the files that it names, for the chapters that have the class `scope`. */
export async function confinedSheet(book: Book, css: string, from: string, scope: string): Promise<string> {
  const sheet = await selfContained(book, css, from, [from]);
  sheet.walkRules((rule) => {
    if (!isKeyframe(rule)) rule.selectors = rule.selectors.map((selector) => confined(selector, scope));
  });
  return sheet.toString().replaceAll("</", "<\\/");
}
