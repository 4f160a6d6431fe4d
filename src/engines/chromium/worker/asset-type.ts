import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { markupEncoding } from "../../../readers/page";

/** A saved page names these files `css2`, `style.php` or `app.js.download`, and Chromium refuses any other type. */
const TYPE_BY_USE: Record<string, string> = { Stylesheet: "text/css", Script: "text/javascript" };

const OWN_ENCODING = /^@charset "|<meta[^>]+charset/i;
const LABEL_WITHIN_BYTES = 1024;

type Asset = { name: string; body: Buffer; use?: string };

/** The Content-Type that a web server would have sent with an asset of this page. */
export async function assetType({ name, body, use = "" }: Asset, pagePath: string, encoding?: string): Promise<string> {
  // Bun knows a file's type from its extension, without opening it.
  const named = Bun.file(posix.basename(name).toLowerCase()).type.replace(/;.*/, "");
  const type = named === "application/json" ? named : (TYPE_BY_USE[use] ?? named);
  if (!type.startsWith("text/")) return type;
  if (isUtf8(body)) return `${type};charset=utf-8`;
  if (OWN_ENCODING.test(body.toString("latin1", 0, LABEL_WITHIN_BYTES))) return type;
  // Chromium gets the page as UTF-8, so it cannot know which encoding the page's files share with it.
  return `${type};charset=${await markupEncoding(pagePath, encoding)}`;
}
