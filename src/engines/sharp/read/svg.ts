import { readFileSync } from "node:fs";
import { openImage } from "../../../system/sharp";
import type { ReadRequest } from "../job";
import { describePicture, type Picture, type Source } from "../picture";

const OUTSIDE_REFERENCE =
  /<(?:\w+:)?(?:image|use|feImage|include)\s[^<>]*?href\s*=\s*["']\s*(?!#|data:|["'\s])|@import/;

const NEEDS_PREPARING = /\b(?:var|light-dark)\(|<(?:\w+:)?(?:foreignObject|flowRoot|textPath)\b/i;

/** librsvg passes over these values without a word. */
const NEWER_COLOUR = /(?:fill|stroke|color)\s*[:=]["'\s]*(?:(?:ok)?l(?:ab|ch)|color(?:-mix)?|light-dark)\(/;
const CLIPPING_SHAPE = /clip-path\s*[:=]["'\s]*(?:circle|ellipse|inset|polygon|path|rect|xywh)\(/;

function contentOf(xml: string): Picture["draws"] {
  if (/<(?:\w+:)?(?:text|tspan)\b[^<>]*(?<!\/)>\s*[^<\s]/.test(xml)) return "text";
  return /<(?:\w+:)?(?:path|rect|circle|ellipse|line|polyline|polygon|image|use)\s/.test(xml) ? "shapes" : undefined;
}

function decodeXml(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  const declared = /^\s*<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200))?.[1];
  // A declaration that reads as ASCII is not in UTF-16, whatever it says.
  const named = declared && !/^utf/i.test(declared) ? declared : "utf-8";
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : named;
  try {
    return new TextDecoder(encoding as Bun.Encoding).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

/** libvips knows an SVG only by a root element near the start of UTF-8 text, and licences in comments can be long. */
function withoutProlog(xml: string): string {
  const prolog = /\s*(?:<\?xml\s[^>]*>|<!--[\s\S]*?-->)/y;
  let start = 0;
  while (prolog.test(xml)) start = prolog.lastIndex;
  return xml.slice(start).trimStart();
}

/** The drawing as text that starts at its DOCTYPE or its root, whatever its encoding was. */
export function readSvgText(path: string): string {
  return withoutProlog(decodeXml(readFileSync(path)));
}

export async function readSvg({ input, warn }: Pick<ReadRequest, "input" | "warn">): Promise<Source> {
  const xml = readSvgText(input);
  // The XML parser's limits refuse a large embedded photo, but they are also what stops entities from multiplying.
  const options = { unlimited: !xml.includes("<!ENTITY") };
  let bytes = Buffer.from(xml);
  // This also refuses a damaged file, which preparing it would hide.
  let header = await openImage(bytes, options).metadata();
  let isLossExplained = OUTSIDE_REFERENCE.test(xml);
  if (isLossExplained) {
    warn("links_ignored", "The SVG refers to other files or addresses, which are never read. Embed them instead.");
  }
  if (NEWER_COLOUR.test(xml)) {
    warn(
      "color_approximate",
      "The SVG gives colours with a function such as oklch(), which may be drawn black or not at all.",
    );
  }
  if (CLIPPING_SHAPE.test(xml)) {
    warn("layout_approximate", "The SVG clips with a CSS shape such as circle(), which was ignored. Use a clipPath.");
  }
  if (NEEDS_PREPARING.test(xml)) {
    const { prepareSvg } = await import("../svg/prepare");
    const prepared = prepareSvg(xml, (code, message) => {
      isLossExplained ||= code === "content_missing";
      warn(code, message);
    });
    bytes = Buffer.from(prepared);
    header = await openImage(bytes, options).metadata();
  }
  const picture = describePicture(header, () => openImage(bytes, options));
  return { pages: [{ ...picture, vector: true, dpi: undefined, draws: isLossExplained ? undefined : contentOf(xml) }] };
}
