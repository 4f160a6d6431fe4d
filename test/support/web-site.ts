import { atEnd } from "./folders";

export const html = (body, init = {}) =>
  new Response(`<!doctype html><meta charset="utf-8">${body}`, {
    ...init,
    headers: { "content-type": "text/html", ...init.headers },
  });

export const redirect = (location, headers) => new Response(null, { status: 302, headers: { location, ...headers } });

/** A server on loopback that records each request. `pages` holds a function for each path, and any other gets a 404. */
export function startWebSite(pages = {}) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const url = new URL(request.url);
      requests.push({ path: url.pathname, method: request.method, headers: request.headers.toJSON() });
      return pages[url.pathname]?.(request, url) ?? html("No such page", { status: 404 });
    },
  });
  atEnd(() => server.stop(true));
  return {
    requests,
    host: server.url.host,
    at: (path) => server.url.origin + path,
    /** The headers of the latest request for a path. */
    headersOf: (path) => requests.findLast((request) => request.path === path).headers,
  };
}
