import { readFileSync } from "node:fs";
import { ConvertdError } from "../../core/errors";
import { MB } from "../../core/units";

const MAX_TOTAL_MB = 256;
const ROOT = "asset://job/";

type LinkedFile = { address: string; bytes: Buffer };

/** Gives the file to which a reference points. `base` is the address of the style sheet that holds it, if any does. */
export type OpenLink = (reference: string, base?: string) => LinkedFile | undefined;

function percentDecoded(text: string): Buffer {
  const escaped = Buffer.from(text).toString("latin1");
  const bytes = escaped.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(bytes, "latin1");
}

function dataOf(uri: string): Buffer {
  const comma = uri.indexOf(",");
  const data = percentDecoded(uri.slice(comma + 1));
  return /;\s*base64\s*$/i.test(uri.slice(0, comma)) ? Buffer.from(data.toString("latin1"), "base64") : data;
}

/** Opens data: URIs and a job's assets. `files` and `names` list the page and then its assets. Nothing else is opened. */
export function linkOpener(files: readonly string[] = [], names: readonly string[] = []): OpenLink {
  const [pageName = "", ...assetNames] = names;
  const assetPaths = new Map(assetNames.map((name, position) => [name, files[position + 1]]));
  const pageAddress = ROOT + pageName.split("/").map(encodeURIComponent).join("/");
  // A page can use one asset any number of times.
  let totalBytes = 0;

  function openAsset(reference: string, base: string): LinkedFile | undefined {
    const url = URL.parse(reference.replaceAll("\\", "/"), base);
    if (!url?.href.startsWith(ROOT)) return undefined;
    const path = assetPaths.get(percentDecoded(url.pathname.slice(1)).toString());
    if (!path) return undefined;
    totalBytes += Bun.file(path).size;
    if (totalBytes > MAX_TOTAL_MB * MB) {
      throw new ConvertdError(
        "limit_exceeded",
        `The pictures and styles that the page uses exceed ${MAX_TOTAL_MB} MB.`,
      );
    }
    return { address: url.href, bytes: readFileSync(path) };
  }

  return (reference, base) => {
    if (/^\s*data:/i.test(reference)) return { address: reference, bytes: dataOf(reference) };
    return base ? openAsset(reference, base) : (openAsset(reference, pageAddress) ?? openAsset(reference, ROOT));
  };
}
