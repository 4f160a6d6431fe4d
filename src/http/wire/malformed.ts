// What the HTTP parser refuses never reaches a route, and Node would answer it with a bare status.

import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { errnoOf } from "../../core/errors";

type Refusal = { status: number; message: string };

/** By the parser's code. */
const REFUSALS: Record<string, Refusal> = {
  HPE_INVALID_URL: {
    status: 400,
    message: "The address has a character that is not allowed. Percent-encode it, as curl's --url-query does.",
  },
  HPE_HEADER_OVERFLOW: { status: 431, message: "The address and the headers are over 16 kB, or there are too many." },
  ERR_HTTP_REQUEST_TIMEOUT: { status: 408, message: "The request's headers did not arrive in time." },
};

const ANY_OTHER: Refusal = { status: 400, message: "The request is not valid HTTP." };

/** Node keeps the answer that is under way in `_httpMessage`. Nothing may be written into the middle of it. */
export function refuseMalformed(error: Error, socket: Duplex & { _httpMessage?: ServerResponse }): void {
  const { status, message } = REFUSALS[errnoOf(error) ?? ""] ?? ANY_OTHER;
  const body = JSON.stringify({ error: { code: "invalid_request", message } });
  const headers = `content-type: application/json\r\ncontent-length: ${body.length}\r\nconnection: close`;
  if (socket.writable && !socket._httpMessage?.headersSent) {
    socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
  }
  socket.destroy();
}
