import postcss, { type Container, type Declaration, type Root, type Rule } from "postcss";
import parseValue from "postcss-value-parser";

/** The width of the text on A4, in CSS pixels, with some room for wider margins. */
export const PAGE_WIDTH = 640;

/** Gives the `data:` address of what a reference points to, or undefined if the mail does not hold it. */
export type Resolve = (reference: string) => string | undefined;

const PIXELS: Record<string, number> = { "": 1, px: 1, pt: 4 / 3, in: 96, cm: 37.8, mm: 3.78, em: 16, rem: 16 };
const PAGE_ROOT = /^(?:(?:html|:root)(?![\w-])[\s>]*(?=body\b))?(?:html|body|:root)(?![\w-])/i;

/** Zero for a percentage or a keyword. */
export function pixelsOf(length: string | undefined): number {
  const [, amount, unit = ""] = /^\s*([\d.]+)([a-z]*)\s*$/i.exec(length ?? "") ?? [];
  return Number(amount) * (PIXELS[unit.toLowerCase()] ?? 0);
}

export function isWiderThanPage(length: string | undefined): boolean {
  return pixelsOf(length) > PAGE_WIDTH;
}

function resolveAddresses(declaration: Declaration, resolve: Resolve): void {
  if (!/url\(/i.test(declaration.value)) return;
  const value = parseValue(declaration.value).walk((node) => {
    if (node.type !== "function" || node.value.toLowerCase() !== "url") return;
    const address = resolve(node.nodes[0]?.value ?? "");
    Object.assign(node, { type: "word", value: address ? `url(${JSON.stringify(address)})` : "none" });
  });
  declaration.value = value.toString();
}

/** Whether a declaration would push content off the paper, repeat it on each page, or start a page after the headers. */
function isUnfitForPaper({ prop, value }: Declaration): boolean {
  const name = prop.toLowerCase();
  if (name === "min-width") return isWiderThanPage(value);
  if (name === "height" || name === "min-height") return /vh$/i.test(value);
  if (name === "position") return /fixed/i.test(value);
  return name === "page" || name === "table-layout";
}

/** Newsletters set their columns side by side only "on a screen that is wide enough", which paper is too. */
function withDesktopLayout(query: string): string {
  const isForDesktops = /min-width/i.test(query) && !/max-(device-)?width|\bnot\b/i.test(query);
  return isForDesktops ? query.replace(/\bscreen\b/gi, "all") : query;
}

function adapt(root: Root, resolve: Resolve): void {
  root.walkComments((comment) => void comment.remove());
  root.walkAtRules(/^media$/i, (rule) => {
    rule.params = withDesktopLayout(rule.params);
  });
  root.walkDecls((declaration) => {
    if (isUnfitForPaper(declaration)) return void declaration.remove();
    if (/^(max-)?width$/i.test(declaration.prop) && isWiderThanPage(declaration.value)) declaration.value = "100%";
    if (/^white-space$/i.test(declaration.prop) && declaration.value === "pre") declaration.value = "pre-wrap";
    resolveAddresses(declaration, resolve);
  });
}

/** Mails are full of broken CSS, of which a browser still reads the rest. So each piece gets a second chance alone. */
function parseForgivingly(css: string, pieceEnd: RegExp): Root {
  const parsed = (text: string): Root | undefined => {
    try {
      // A source map that a comment names would be read from the disk.
      return postcss.parse(text, { map: { prev: false } });
    } catch {
      return undefined;
    }
  };
  return parsed(css) ?? postcss.root().append(css.split(pieceEnd).flatMap((piece) => parsed(piece)?.nodes ?? []));
}

export function adaptedStyleAttribute(style: string, resolve: Resolve): string {
  const root = parseForgivingly(style, /;(?!base64)/);
  adapt(root, resolve);
  return root.toString();
}

/** `:is()` keeps a selector that starts with `+` or `~` from reaching what follows the body. */
function scopeRule(rule: Rule, scope: string): void {
  rule.selectors = rule.selectors.map((selector) => {
    const scoped = PAGE_ROOT.test(selector) ? selector.replace(PAGE_ROOT, scope) : `${scope} ${selector}`;
    return /[+~]/.test(scoped) ? `${scope} :is(${scoped})` : scoped;
  });
  for (const node of [...rule.nodes]) if (node.type !== "decl") node.remove();
}

/** The fonts, pages and imports that a body declares would count for the whole page, so only its rules are kept. */
function scopeRules(container: Container, scope: string, resolve: Resolve): void {
  for (const node of [...(container.nodes ?? [])]) {
    if (node.type === "rule") scopeRule(node, scope);
    else if (node.type === "atrule" && /^(media|supports)$/i.test(node.name)) scopeRules(node, scope, resolve);
    else {
      // Resolving it counts it among the references that were left out.
      if (node.type === "atrule" && /^import$/i.test(node.name)) resolve(node.params);
      node.remove();
    }
  }
}

/** A body's style sheet, changed so that it applies only within the element that `scope` selects. */
export function scopedStyleSheet(css: string, scope: string, resolve: Resolve): string {
  const root = parseForgivingly(css.replace(/<!--|-->/g, " "), /(?<=\})/);
  scopeRules(root, scope, resolve);
  adapt(root, resolve);
  return root.toString().replaceAll("</", "<\\/");
}
