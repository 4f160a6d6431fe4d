import { connect } from "node:net";
import { ODD_TEXTS, toText } from "./odd-values";

// Requests are written by hand, because fetch would mend or refuse the odd ones.

const ODD_HEADERS = {
  host: ["localhost:99999", "a", "", "[", "[::1", "a:b", "a b", "a/b?c", "a@b", "%", "1.2.3.4.5", "xn--", "é", "a#"],
  "content-type": ["multipart/form-data", 'multipart/form-data; boundary="', "multipart/form-data; boundary=other"],
  "content-encoding": ["gzip"],
  range: ["bytes=0-0", "bytes=-0", "bytes=9-1", "bytes=99999999999999999999-", "bytes=0-1,3-4"],
  authorization: ["Bearer", "Basic %%%", "Basic Og=="],
  cookie: ["convertd_session=%", "=;=;", 'convertd_session="'],
  prefer: ["respond-async"],
  expect: ["100-continue"],
  "idempotency-key": ["same"],
  "x-request-id": [],
  "x-forwarded-for": ["::", "1.2.3"],
  "if-none-match": ["*"],
  "gotenberg-trace": [],
  "gotenberg-output-filename": [],
  "gotenberg-webhook-url": [],
  "gotenberg-webhook-extra-http-headers": ['{"a":{"toString":1}}'],
};

export function oddHeader(dice) {
  const name = dice.oneIn(3) ? "host" : dice.pick(Object.keys(ODD_HEADERS));
  const values = ODD_HEADERS[name].length === 0 || dice.oneIn(4) ? ODD_TEXTS : ODD_HEADERS[name];
  return { [name]: dice.pick(values).replace(/[\r\n\0]/g, "") };
}

/** Text for a path or a query. A percent sign is left as it is, so that some escapes are broken. */
export const inUrl = (value) => encodeURIComponent(toText(value).slice(0, 400).toWellFormed()).replaceAll("%25", "%");

const ODD_PART_HEADS = [
  "Content-Disposition: form-data",
  'Content-Disposition: form-data; filename="a.png"',
  'Content-Disposition: form-data; name=""; filename=""',
  "Content-Disposition: form-data; name=file; filename*=nothing''%ff",
  'Content-Disposition: form-data; name="file"\r\nContent-Type: application/octet-stream',
  'Content-Disposition: form-data; name="tag"\r\nContent-Type: text/plain; charset=nothing',
  'Content-Disposition: form-data; name="options"\r\nContent-Type: text/plain; charset=utf-16le',
  "Content-Disposition: attachment",
  "no colon",
  " folded",
  `X: ${"x".repeat(20_000)}`,
  "",
];

function partHead([name, value]) {
  const head = `Content-Disposition: form-data; name="${name}"`;
  return value?.bytes ? `${head}; filename="${value.name}"\r\nContent-Type: ${value.mime}` : head;
}

/** A part's value is a file if it has `bytes`. */
export function multipart(parts, headOf = partHead) {
  const encoded = parts.flatMap((part) => [
    Buffer.from(`--edge\r\n${headOf(part)}\r\n\r\n`),
    part[1]?.bytes ?? Buffer.from(toText(part[1])),
    Buffer.from("\r\n"),
  ]);
  const body = Buffer.concat([...encoded, Buffer.from("--edge--\r\n")]);
  return { body, headers: { "content-type": "multipart/form-data; boundary=edge" } };
}

/** The form with one thing wrong in its parts or in its framing. */
export function brokenMultipart(dice, parts, file) {
  const large = { ...file, bytes: Buffer.concat([file.bytes, Buffer.alloc(300_000)]) };
  const withPart = (part) => parts.toSpliced(dice.below(parts.length + 1), 0, part);
  const withBody = (change) => ({ ...multipart(parts), body: change(multipart(parts).body) });
  const extra = ["extra", dice.pick([file, large, "text"])];
  return dice.pick([
    () => multipart([[dice.pick(parts)[0], file], ...withPart(["file", large])]),
    () => multipart(withPart([dice.pick(ODD_TEXTS), dice.pick([file, large])])),
    () =>
      multipart(parts.map(([name, value]) => [name, value?.bytes ? { ...value, name: dice.pick(ODD_TEXTS) } : value])),
    () =>
      multipart(parts.map(([name, value]) => [name, value?.bytes ? { ...value, mime: dice.pick(ODD_TEXTS) } : value])),
    () => multipart(withPart(extra), (part) => (part === extra ? dice.pick(ODD_PART_HEADS) : partHead(part))),
    () => multipart(withPart(extra), (part) => (part === extra ? dice.pick(ODD_PART_HEADS) : partHead(part))),
    () => multipart(Array(dice.pick([0, 40, 1200])).fill(["tag", "x"])),
    () => withBody((body) => body.subarray(0, dice.below(body.length))),
    () => withBody((body) => body.subarray(0, -dice.below(14))),
    () => withBody((body) => Buffer.concat([body, body, large.bytes])),
    () => withBody((body) => body.fill(dice.below(256), dice.below(120), 120)),
  ])();
}

const PATIENCE_MS = 60_000;

/** Resolves with the answer's status, with "hang", or with "closed" if the connection ended without an answer. */
export function send(url, { method, path, headers, body = Buffer.alloc(0), isChunked, hangsUp }) {
  const { host, hostname, port } = new URL(url);
  const length = isChunked ? { "transfer-encoding": "chunked" } : { "content-length": body.length };
  const lines = Object.entries({ host, connection: "close", ...length, ...headers }).map((pair) => pair.join(": "));
  const chunks = body.length > 0 ? [`${body.length.toString(16)}\r\n`, body, "\r\n0\r\n\r\n"] : ["0\r\n\r\n"];
  const pieces = [`${method} ${path} HTTP/1.1\r\n${lines.join("\r\n")}\r\n\r\n`, ...(isChunked ? chunks : [body])];
  const bytes = Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
  return new Promise((resolve) => {
    const socket = connect(Number(port), hostname);
    const timer = setTimeout(() => end("hang"), PATIENCE_MS);
    function end(outcome) {
      clearTimeout(timer);
      socket.destroy();
      resolve(outcome);
    }
    socket.on("data", (data) => {
      const status = /HTTP\/1\.1 ([2-5]\d\d)/.exec(data.toString("latin1"))?.[1];
      if (status) end(Number(status));
    });
    socket.on("error", () => undefined).on("close", () => end("closed"));
    if (hangsUp) socket.write(bytes.subarray(0, -Math.ceil(body.length / 3) - 1), () => setTimeout(end, 2, "closed"));
    else socket.write(bytes);
  });
}
