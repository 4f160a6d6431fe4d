// curl sends a query such as ?name=Übersicht as it was typed, and Node's parser refuses an address that is not ASCII.
// Such a request is given to the server again with its address percent-encoded, through a stand-in for the connection.

import type { Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { errnoOf } from "../../core/errors";

type ParseError = Error & { rawPacket?: Buffer };
type Connection = Socket & { _httpMessage?: ServerResponse };

const RAW_REQUEST_LINE = /^[A-Z]+ [!-~]*[\x80-\xff][!-~\x80-\xff]* HTTP\/1\.[01]\r\n/;

/** The connections whose bytes go to a stand-in. The parser goes on complaining of each packet. */
const HANDED_OVER = new WeakSet<Connection>();

/** It serves one request. The next could again have a raw address, so the answer closes the connection. */
export class StandIn extends Duplex {
  readonly remoteAddress: string | undefined;

  constructor(connection: Connection) {
    super({
      read: () => void connection.resume(),
      write: (chunk, _encoding, done) => void connection.write(chunk, done),
      final: (done) => void connection.end(done),
    });
    this.remoteAddress = connection.remoteAddress;
    connection.on("close", () => this.destroy());
    this.on("close", () => connection.destroy());
  }
}

function percentEncoded(line: string): string {
  return line.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Returns false if the parser's error is of another kind, and is still to be answered. */
export function serveRawAddress(server: Server, error: ParseError, connection: Connection): boolean {
  const code = errnoOf(error) ?? "";
  if (HANDED_OVER.has(connection)) return code.startsWith("HPE_");
  // In Latin-1 each byte is one character.
  const packet = error.rawPacket?.toString("latin1") ?? "";
  const isBusy = connection._httpMessage?.writableEnded === false;
  if (code !== "HPE_INVALID_URL" || isBusy || !RAW_REQUEST_LINE.test(packet)) return false;

  HANDED_OVER.add(connection);
  const standIn = new StandIn(connection);
  server.emit("encrypted" in connection && connection.encrypted ? "secureConnection" : "connection", standIn);
  standIn.push(Buffer.from(packet.replace(RAW_REQUEST_LINE, percentEncoded), "latin1"));
  connection.on("data", (chunk) => standIn.push(chunk) || connection.pause());
  return true;
}
