import { readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { FORMATS } from "../../../catalog/formats";
import { ConvertdError } from "../../../core/errors";
import { quoted } from "../../../core/spelling";
import { MB } from "../../../core/units";
import type { WorkerJob } from "../../../system/own-workers";
import { openImage } from "../../../system/sharp";
import { checkNotBlank } from "../check";
import type { FrameRequest } from "../job";
import type { Size } from "../picture";
import { readSvg, readSvgText } from "../read/svg";
import { pageSizeOfDrawing } from "../write/pdf";
import { prepareSvg } from "./prepare";

// The page shows the drawing as an <img>. A browser prints that as shapes and text, but runs none of its scripts and
// loads nothing that it names. So the assets that it names are written into it.

const PIXELS_PER_POINT = 96 / 72;
const MAX_INLINED_MB = 100;

/** Each has three groups: what comes before the address, the quote around it, and the address. */
const REFERENCES = [
  /(<(?:\w+:)?(?:image|img|feImage|use|link)\s[^<>]*?\b(?:href|src)\s*=\s*)(["'])([^<>]*?)\2/g,
  /(<\?xml-stylesheet\s[^<>]*?href\s*=\s*)(["'])([^<>]*?)\2/g,
  /(@import\s*)(["'])([^<>\n]*?)\2/g,
  /(\burl\(\s*)(["']|&quot;|&apos;|)([^<>()"'\n]*?)\2(?=\s*\))/g,
];

/** The root's start tag without its ">". The group holds its attributes. */
const ROOT_TAG = /<svg(?=[\s>/])((?:"[^"]*"|'[^']*'|[^<>"'])*)/;
const STATES_SIZE = /\s(?:viewBox\s*=|(?:width|height)\s*=\s*["'][^"'%]*["'])/;
/** How far above and to the left of the origin a mark is put, to measure from. */
const MARK_DISTANCE = 5000;

const NAMESPACES = { xmlns: "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink" };

/** librsvg forgives a root that declares no namespace, and a browser does not. */
function withNamespaces(xml: string): string {
  return xml.replace(ROOT_TAG, (_, attributes: string) => {
    const missing = Object.entries(NAMESPACES).filter(([name]) => !new RegExp(`\\s${name}\\s*=`).test(attributes));
    return `<svg${missing.map(([name, address]) => ` ${name}="${address}"`).join("")}${attributes}`;
  });
}

/**
 * A drawing that states no size is as large as its shapes, wherever they lie, but a browser would start at the origin.
 * librsvg tells only the size of the shapes, so a far mark is added to learn where they end.
 */
async function withViewBox(xml: string, { width, height }: Size): Promise<string> {
  const attributes = ROOT_TAG.exec(xml)?.[1];
  if (attributes === undefined || attributes.endsWith("/") || STATES_SIZE.test(attributes)) return xml;
  const mark = `<rect x="-${MARK_DISTANCE}" y="-${MARK_DISTANCE}" width="1" height="1" style="stroke: none"`;
  const marked = Buffer.from(xml.replace(ROOT_TAG, (tag) => `${tag}>${mark}/`));
  const extent = await openImage(marked, { unlimited: !xml.includes("<!ENTITY") }).metadata();
  const left = extent.width - MARK_DISTANCE - width;
  const top = extent.height - MARK_DISTANCE - height;
  return xml.replace(ROOT_TAG, (tag) => `${tag} viewBox="${left} ${top} ${width} ${height}"`);
}

/** The name that an asset must have to be meant by an address in the file `from`. */
function assetName(address: string, from: string): string | undefined {
  if (URL.canParse(address) || address.startsWith("//")) return undefined;
  const path = address.replaceAll("&amp;", "&").replace(/[?#].*/, "");
  try {
    return posix.join("/", path.startsWith("/") ? "" : posix.dirname(from), decodeURIComponent(path)).slice(1);
  } catch {
    return undefined;
  }
}

/** Replaces the addresses of assets with their content, and warns of every other outside address. */
function withAssets(xml: string, job: WorkerJob, { name: drawingName, assets }: FrameRequest): string {
  const ignored = new Set<string>();
  let inlinedBytes = 0;

  function dataAddress(address: string, from: readonly string[]): string | undefined {
    const name = assetName(address, from.at(-1) ?? "");
    const position = assets.findIndex((asset) => asset.name === name);
    const path = job.inputs[position + 1];
    if (position < 0 || !path || !name || from.slice(1).includes(name)) return undefined;
    const isStyleSheet = name.toLowerCase().endsWith(".css");
    const bytes = isStyleSheet ? Buffer.from(inline(readFileSync(path, "utf8"), [...from, name])) : readFileSync(path);
    inlinedBytes += bytes.length;
    if (inlinedBytes > MAX_INLINED_MB * MB) {
      throw new ConvertdError("limit_exceeded", `The SVG uses more than ${MAX_INLINED_MB} MB of assets.`);
    }
    const format = assets[position]?.format;
    const mime = isStyleSheet ? "text/css" : format ? FORMATS[format].mime : "application/octet-stream";
    return `data:${mime};base64,${bytes.toString("base64")}`;
  }

  /** `from` is the drawing, and then the style sheets that led to this text. */
  function inline(text: string, from: readonly string[]): string {
    function replace(whole: string, before: string, quote: string, given: string): string {
      const address = given.trim();
      if (/^(?:#|data:|$)/i.test(address)) return whole;
      // A browser takes no part of another drawing, even from a data: address.
      const isPart = /^<(?:\w+:)?use\s/.test(before) || /\.svg#/i.test(address);
      const data = isPart ? undefined : dataAddress(address, from);
      if (data) return `${before}${quote}${data}${quote}`;
      ignored.add(address);
      return whole;
    }
    return REFERENCES.reduce((result, pattern) => result.replace(pattern, replace), text);
  }

  const inlined = inline(xml, [drawingName]);
  const [example] = ignored;
  if (example !== undefined) {
    const advice = "Embed them, or give pictures, fonts and style sheets as assets.";
    job.warn("links_ignored", `The SVG refers to files that were not read, such as ${quoted(example)}. ${advice}`);
  }
  return inlined;
}

function pageShowing(xml: string, drawing: Size, page: Size, background = "none"): string {
  const scaleX = (page.width * PIXELS_PER_POINT) / drawing.width;
  const scaleY = (page.height * PIXELS_PER_POINT) / drawing.height;
  return `<!doctype html><meta charset="utf-8"><style>
@page { size: ${page.width}pt ${page.height}pt; margin: 0 }
html { background: ${background} }
body { margin: 0 }
div { position: fixed; inset: 0; overflow: clip }
img { display: block; width: ${drawing.width}px; height: ${drawing.height}px; transform-origin: 0 0; scale: ${scaleX} ${scaleY} }
</style><div><img alt="" src="data:image/svg+xml;base64,${Buffer.from(xml).toString("base64")}"></div>`;
}

export async function writeFrame(job: WorkerJob, request: FrameRequest): Promise<void> {
  // librsvg refuses a damaged file and measures a sound one. What it warns of is no trouble to a browser.
  const [drawing] = (await readSvg({ input: job.input, warn: () => undefined })).pages;
  const text = readSvgText(job.input);
  // No browser draws Inkscape's flowed text.
  const drawable = /<(?:\w+:)?flowRoot\b/.test(text) ? prepareSvg(text, job.warn) : text;
  const xml = withAssets(await withViewBox(withNamespaces(drawable), drawing), job, request);
  const page = pageSizeOfDrawing(drawing, request.options);
  writeFileSync(job.output, pageShowing(xml, drawing, page, request.options.background));
  await checkNotBlank(drawing, { ...job, options: request.options, target: "pdf" });
}
