import { PDFDocument } from "pdf-lib";
import { atEnd } from "../support/folders";
import { until } from "../support/tools";

/** A server on loopback that notes every request. `answer` may be replaced, and gives 200 where it returns nothing. */
export function startListener(answer = () => undefined) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname: path, search } = new URL(request.url);
      const body = Buffer.from(await request.arrayBuffer());
      const seen = { path, search, method: request.method, headers: request.headers.toJSON(), body };
      requests.push(seen);
      return (await listener.answer(seen)) ?? new Response();
    },
  });
  atEnd(() => server.stop(true));
  const listener = {
    host: `127.0.0.1:${server.port}`,
    url: `http://127.0.0.1:${server.port}`,
    requests,
    answer,
    /** The requests that carry this Gotenberg-Trace, once the last of them has come to `path`. */
    async ofTrace(trace, path) {
      const own = () => requests.filter(({ headers }) => headers["gotenberg-trace"] === trace);
      await until(() => own().at(-1)?.path === path, `${path} of ${trace}`, 30_000);
      return own();
    },
  };
  return listener;
}

export async function pdfSaying(...pageTexts) {
  const pdf = await PDFDocument.create();
  for (const text of pageTexts) pdf.addPage().drawText(text, { x: 50, y: 500 });
  return Buffer.from(await pdf.save());
}
