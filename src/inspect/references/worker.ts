import { Parser } from "htmlparser2";
import MarkdownIt from "markdown-it";
import footnotes from "markdown-it-footnote";
import parseValue, { type Node } from "postcss-value-parser";
import { readMarkup } from "../../readers/page";
import { serveFunctions, type WorkerJob } from "../../system/own-workers";

export type Syntax = "html" | "md" | "css";

/** An address as it is written. It has a `syntax` if what it names may name further files. */
export type Reference = { address: string; syntax?: Syntax };

/** `base` is the address in the page's <base>. */
export type References = { base?: string; references: Reference[] };

const ADDRESS_ATTRIBUTES = ["src", "poster", "background"];
/** On other elements, `href` is a link for the reader to follow, and its file is no part of the page. */
const LOADING_HREF = ["image", "use", "feimage", "script"];
const FRAMES = ["iframe", "frame"];
const MAX_CODE_POINT = 0x10ffff;

function unescapeCss(text: string): string {
  return text.replace(/\\(?:([\da-f]{1,6})\s?|(.))/gis, (_, hex?: string, plain?: string) =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), MAX_CODE_POINT)) : (plain ?? ""),
  );
}

function addressesIn(node: Node): string[] {
  if (node.type !== "function") return [];
  if (/^url$/i.test(node.value)) return node.nodes.slice(0, 1).map(({ value }) => value);
  if (!/image-set$/i.test(node.value)) return [];
  return node.nodes.filter(({ type }) => type === "string").map(({ value }) => value);
}

function cssReferences(css: string): Reference[] {
  const references: Reference[] = [];
  let followsImport = false;
  parseValue(css).walk((node) => {
    if (node.type === "space" || node.type === "comment") return;
    const syntax = followsImport ? "css" : undefined;
    const addresses = followsImport && node.type === "string" ? [node.value] : addressesIn(node);
    for (const address of addresses) references.push({ address: unescapeCss(address), syntax });
    followsImport = node.type === "word" && /@import$/i.test(node.value);
  });
  return references;
}

/** An address may hold commas, so only one at its end, or after its size, parts it from the next. */
function srcsetAddresses(srcset: string): string[] {
  const candidates = srcset.matchAll(/([^\s,]\S*?)(?:,(?=\s|$)|\s[^,]*|$)/g);
  return [...candidates].map(([, address = ""]) => address);
}

function elementReferences(name: string, attributes: Record<string, string>): Reference[] {
  const href = attributes.href ?? attributes["xlink:href"];
  if (name === "link")
    return href && /\bstylesheet\b/i.test(attributes.rel ?? "") ? [{ address: href, syntax: "css" }] : [];
  const addresses = [
    ...ADDRESS_ATTRIBUTES.map((attribute) => attributes[attribute]),
    ...srcsetAddresses(attributes.srcset ?? ""),
    LOADING_HREF.includes(name) ? href : undefined,
    name === "object" ? attributes.data : undefined,
  ];
  const syntax = FRAMES.includes(name) ? "html" : undefined;
  const named = addresses.flatMap((address): Reference[] => (address ? [{ address, syntax }] : []));
  return attributes.style ? [...named, ...cssReferences(attributes.style)] : named;
}

function htmlReferences(html: string): References {
  const found: Reference[][] = [];
  let base: string | undefined;
  let style: string | undefined;
  new Parser({
    onopentag(name, attributes) {
      if (name === "base") base ??= attributes.href;
      if (name === "style") style = "";
      found.push(elementReferences(name.toLowerCase(), attributes));
    },
    ontext(text) {
      if (style !== undefined) style += text;
    },
    onclosetag(name) {
      if (name !== "style") return;
      found.push(cssReferences(style ?? ""));
      style = undefined;
    },
  }).end(html);
  return { base, references: found.flat() };
}

export function referencesIn(text: string, syntax: Syntax): References {
  if (syntax === "css") return { references: cssReferences(text) };
  return htmlReferences(syntax === "md" ? new MarkdownIt({ html: true }).use(footnotes).render(text) : text);
}

async function listReferences({ input }: WorkerJob, args: { syntax: Syntax; encoding?: string }): Promise<References> {
  const { base, references } = referencesIn(await readMarkup(input, args.encoding), args.syntax);
  // A data: address can be megabytes long, and names no file.
  const relative = references.filter(({ address }) => !URL.canParse(address));
  const distinct = new Map(relative.map((reference) => [`${reference.syntax} ${reference.address}`, reference]));
  return { base, references: [...distinct.values()] };
}

const FUNCTIONS = { listReferences };

export type ReferenceFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
