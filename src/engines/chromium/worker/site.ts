import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import type { NamedFile } from "../protocol";
import { assetType } from "./asset-type";
import type { Credentials } from "./credentials";
import type { Downloads } from "./downloads";
import { decodedPath, ORIGIN, pathOfName } from "./page-origin";
import type { Resources } from "./resources";
import type { Answer, PausedRequest } from "./tab";

/** All that a page can load. */
export type Site = {
  pageUrl: string;
  /** Whether `pageUrl` is the page's true address, which a PDF may show and link to. */
  isOnWeb: boolean;
  /** What a page without a title is called. */
  untitled: string;
  /** Answers a request for a page in the tab itself. Without an answer, the tab stays where it is. */
  open(request: PausedRequest): Promise<Answer | undefined>;
  /** Answers any other request. */
  load(request: PausedRequest): Promise<Answer | undefined>;
  /** Gets a file that a header or footer names, perhaps among the assets. */
  get(reference: string): Promise<Answer | undefined>;
  /** Throws if the tab's page is not the one that was asked for. */
  requirePage(): void;
};

/** What a site works with during one job. */
export type Visit = { downloads: Downloads; credentials: Credentials; resources: Resources; runsScripts: boolean };

/** Without `html`, the files are only assets. */
type SiteFiles = { page: NamedFile; html?: string; encoding?: string; assets: NamedFile[] };

/** This also reaches a frame that runs in another process than the page. */
export const NO_SCRIPTS = "script-src 'none'";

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

/** The site of an uploaded page: the page, the job's assets, and what it reads from allowed hosts. */
export function createSite(files: SiteFiles, { downloads, credentials, resources, runsScripts }: Visit): Site {
  const findAsset = assetFinder(files);
  const pageUrl = ORIGIN + pathOfName(files.page.name).split("/").map(encodeURIComponent).join("/");
  let isPageServed = false;

  function answer(type: string, body: Buffer): Answer {
    const headers = {
      "Content-Type": type,
      // Without this, a font from an allowed host would be refused.
      "Access-Control-Allow-Origin": "*",
      ...(!runsScripts && { "Content-Security-Policy": NO_SCRIPTS }),
    };
    return { status: 200, headers, body };
  }

  async function fromAssets(url: URL, use?: string): Promise<Answer | undefined> {
    const asset = findAsset(url);
    if (!asset) return void resources.leaveOut(url.href);
    resources.noteAnswer(url.href, 200);
    const body = await readFile(asset.path);
    return answer(await assetType({ name: asset.name, body, use }, files.page.path, files.encoding), body);
  }

  async function fromWeb(url: URL): Promise<Answer | undefined> {
    const headers = { ...(await credentials.cookiesFor(url)), ...credentials.headersFor(url) };
    const { file, failure } = await downloads.get(url.href, headers);
    if (!file) return void resources.leaveOut(url.href, failure?.status);
    resources.noteAnswer(url.href, 200);
    const found = answer(file.mime, await readFile(file.path));
    // The addresses in a style sheet or a frame are relative to where it really is.
    const hasMoved = /^text\/(css|html)|script/i.test(file.mime) && file.url !== url.href;
    return hasMoved ? { ...found, status: 302, headers: { ...found.headers, Location: file.url } } : found;
  }

  /** `use` is Chromium's word, such as Stylesheet. */
  async function get(address: string, use?: string): Promise<Answer | undefined> {
    const url = new URL(address);
    if (url.origin === ORIGIN) return fromAssets(url, use);
    return url.protocol === "http:" || url.protocol === "https:" ? fromWeb(url) : void resources.leaveOut(address);
  }

  return {
    pageUrl,
    isOnWeb: false,
    untitled: posix.parse(files.page.name).name,
    requirePage() {},

    async get(reference) {
      const url = URL.parse(reference, pageUrl);
      return url ? get(url.href) : undefined;
    },

    async open({ request }) {
      // A page that sends its reader elsewhere stays where it is.
      if (isPageServed) return void (request.url === pageUrl || resources.leaveOut(request.url));
      isPageServed = true;
      return answer("text/html; charset=utf-8", Buffer.from(files.html ?? ""));
    },

    async load({ request, resourceType }) {
      if (request.method !== "GET") return void resources.leaveOut(request.url);
      return request.url === pageUrl ? undefined : get(request.url, resourceType);
    },
  };
}
