import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import type { NamedFile } from "../protocol";
import { assetType } from "./asset-type";
import type { Downloads } from "./downloads";
import type { Answer } from "./tab";

/** The page and its assets are served from here. No real host can have this name. */
export const ORIGIN = "http://page.invalid";

const MOST_NAMED = 5;
const LONGEST_NAME = 100;

/** All that a page can load. */
export type Site = {
  pageUrl: string;
  page: Answer;
  /** An asset or a download. Any other address is noted as left out. `use` is Chromium's word, such as Stylesheet. */
  get(url: string, use?: string): Promise<Answer | undefined>;
  hasServed(url: string): boolean;
  leaveOut(url: string): void;
  /** Empty if nothing was left out. */
  describeLeftOut(): string;
};

type SiteFiles = { page: NamedFile; html: string; encoding?: string; assets: NamedFile[]; runsScripts: boolean };

const pathOfName = (name: string): string => posix.join("/", name.toWellFormed().normalize());

function decodedPath({ pathname }: URL): string {
  try {
    return pathOfName(decodeURIComponent(pathname));
  } catch {
    // A name such as 100%.png is not valid percent-encoding, and means itself.
    return pathOfName(pathname.replaceAll("%20", " "));
  }
}

/** An asset is named from the job's top folder, as the page is, or else from the page's own folder. */
function assetFinder({ page, assets }: SiteFiles): (url: URL) => NamedFile | undefined {
  const folder = posix.dirname(pathOfName(page.name));
  const byPath = new Map([
    ...assets.map((asset) => [posix.join(folder, asset.name.normalize()), asset] as const),
    ...assets.map((asset) => [pathOfName(asset.name), asset] as const),
  ]);
  // A page that was made on Windows or macOS may spell a name in another case.
  const byLowerCase = new Map([...byPath].map(([path, asset]) => [path.toLowerCase(), asset]));
  return (url) => byPath.get(decodedPath(url)) ?? byLowerCase.get(decodedPath(url).toLowerCase());
}

export function createSite(files: SiteFiles, downloads: Downloads): Site {
  const findAsset = assetFinder(files);
  const pagePath = pathOfName(files.page.name);
  const leftOut = new Set<string>();
  const served = new Set<string>();

  function answer(type: string, body: Buffer): Answer {
    const headers = {
      "Content-Type": type,
      // Without this, a font from an allowed host would be refused.
      "Access-Control-Allow-Origin": "*",
      // This also reaches a frame that runs in another process than the page.
      ...(!files.runsScripts && { "Content-Security-Policy": "script-src 'none'" }),
    };
    return { status: 200, headers, body };
  }

  async function find(url: URL, use?: string): Promise<Answer | undefined> {
    if (url.origin === ORIGIN) {
      const asset = findAsset(url);
      if (!asset) return undefined;
      const body = await readFile(asset.path);
      return answer(await assetType({ name: asset.name, body, use }, files.page.path, files.encoding), body);
    }
    if (url.protocol !== "http:" && url.protocol !== "https:") return undefined;
    const { file } = await downloads.get(url.href);
    if (!file) return undefined;
    const found = answer(file.type, await readFile(file.path));
    // The addresses in a style sheet or a frame are relative to where it really is.
    const hasMoved = /^text\/(css|html)|script/i.test(file.type) && file.finalUrl !== url.href;
    return hasMoved ? { ...found, status: 302, headers: { ...found.headers, Location: file.finalUrl } } : found;
  }

  function leaveOut(url: string): void {
    const name = url.startsWith(`${ORIGIN}/`) ? decodedPath(new URL(url)).slice(1) : url.replace(/[?#].*/s, "");
    leftOut.add(name.slice(0, LONGEST_NAME));
  }

  return {
    pageUrl: ORIGIN + pagePath.split("/").map(encodeURIComponent).join("/"),
    page: answer("text/html; charset=utf-8", Buffer.from(files.html)),
    leaveOut,

    hasServed: (url) => served.has(url),

    async get(url, use) {
      const found = await find(new URL(url), use);
      if (found) served.add(url);
      else leaveOut(url);
      return found;
    },

    describeLeftOut() {
      if (leftOut.size === 0) return "";
      const names = [...leftOut].sort().slice(0, MOST_NAMED).join(", ");
      const more = leftOut.size > MOST_NAMED ? ` and ${leftOut.size - MOST_NAMED} more` : "";
      return `Linked files that are not among the job's assets and were not fetched are left out: ${names}${more}.`;
    },
  };
}
