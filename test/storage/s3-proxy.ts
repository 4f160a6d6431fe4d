import { atEnd } from "../support/folders";

export const s3Error = (status, code, message) =>
  new Response(`<Error><Code>${code}</Code><Message>${message}</Message></Error>`, { status });

/** Stands before a real store. `intercept` may answer a request in its place, or hold it up. */
export function startProxy(settings) {
  const proxy = { settings, intercept: (_request) => undefined };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { method, headers } = request;
      const body = method === "PUT" || method === "POST" ? await request.bytes() : undefined;
      const target = request.url.replace(server.url.origin, settings.endpoint);
      return (await proxy.intercept(request)) ?? fetch(target, { method, headers, body, decompress: false });
    },
  });
  atEnd(() => server.stop(true));
  proxy.settings = { ...settings, endpoint: server.url.origin };
  return proxy;
}

export function s3Toml(settings) {
  const lines = Object.entries(settings).flatMap(([key, value]) =>
    value ? [`${key} = ${JSON.stringify(value)}\n`] : [],
  );
  return `[storage]\ndriver = "s3"\n[storage.s3]\n${lines.join("")}`;
}
