import PostalMime, { type Email, type Header } from "postal-mime";
import { ConvertdError } from "../core/errors";

type HeaderValue = { value: string; params: Record<string, string | undefined> };

/** One part of a MIME message without its transfer encoding. */
export type MimePart = {
  /** In lower case, such as "text/html". */
  type: string;
  /** The parameters of its Content-Type. */
  params: HeaderValue["params"];
  charset?: string;
  /** The Content-ID, without its angle brackets. */
  id?: string;
  /** The Content-Location: the address that the part was saved from. */
  location?: string;
  /** "attachment", "inline", or empty if the part does not say. */
  disposition: string;
  /** The file name that the sender gave it, which may hold encoded words. */
  name?: string;
  bytes: Buffer;
  /** The parts of a multipart. */
  children: MimePart[];
};

export type MimeMessage = {
  /** The headers, bodies and attachments, as a mail program would show them. */
  mail: Email;
  root: MimePart;
  /** The parts that have content of their own. A forwarded mail is one of them, and is not opened. */
  parts: MimePart[];
  /** The id of the part that holds the page, if the message names one. */
  startId?: string;
  /** Whether the line that closes the last part is missing. */
  isCutOff: boolean;
};

/** The library's result joins the HTML parts and drops each part's address, so its tree of parts is read as well. */
type Node = {
  childNodes: Node[];
  headers: Header[];
  contentType: { parsed: HeaderValue };
  contentDisposition: { parsed: HeaderValue };
  content: ArrayBuffer | null;
};

/** The library takes a message in line by line. */
type LineReader = {
  currentNode: { state: string };
  processLine(line: Uint8Array, ...others: unknown[]): Promise<void>;
};

type Recode = (headerLine: Buffer) => Promise<Buffer>;

const MAX_PARTS = 10_000;

function withoutBrackets(id: string | undefined): string | undefined {
  return id?.trim().replace(/^<|>$/g, "");
}

/** Each line starts with its number of bytes. After that, each character holds six bits. */
function uudecoded(content: Buffer): Buffer {
  const [, lines] = content.toString("latin1").split(/^(?:begin \d+ .*|end\r?)$/m, 2);
  if (lines === undefined) return content;
  const bytes = Buffer.alloc(content.length);
  let length = 0;
  for (const [line] of lines.matchAll(/.+/g)) {
    // Spaces at the end of a line, which stand for zero, are often lost on the way.
    const sixBits = (position: number): number => ((line.charCodeAt(position) || 32) - 32) & 63;
    for (let byte = 0; byte < sixBits(0) && length < bytes.length; byte++) {
      const first = 1 + Math.floor((byte * 4) / 3);
      bytes[length++] = ((sixBits(first) << 6) | sixBits(first + 1)) >> (4 - (byte % 3) * 2);
    }
  }
  return bytes.subarray(0, length);
}

/** Only the library knows which lines are the headers of a part, and it takes any that is not UTF-8 for Latin-1. */
function recodeHeaders(parser: LineReader, recode: Recode): void {
  const processLine = parser.processLine.bind(parser);
  parser.processLine = (line, ...others) => {
    if (parser.currentNode.state !== "header") return processLine(line, ...others);
    const bytes = Buffer.from(line);
    const isHeader = /^([ \t]|[!-9;-~]+:)/.test(bytes.toString("latin1", 0, 100));
    return isHeader ? recode(bytes).then((recoded) => processLine(recoded, ...others)) : processLine(line, ...others);
  };
}

function partOf(node: Node): MimePart {
  const header = (name: string): string | undefined => node.headers.find(({ key }) => key === name)?.value;
  const { value, params } = node.contentType.parsed;
  const disposition = node.contentDisposition.parsed;
  const name = disposition.params.filename || params.name;
  const content = Buffer.from(node.content ?? new ArrayBuffer(0));
  return {
    type: value.toLowerCase(),
    params,
    charset: params.charset,
    id: withoutBrackets(header("content-id")),
    location: header("content-location"),
    disposition: disposition.value.toLowerCase(),
    name: name || undefined,
    bytes: /^(x-)?uue/i.test(header("content-transfer-encoding") ?? "") ? uudecoded(content) : content,
    children: node.childNodes.map(partOf),
  };
}

function leavesOf(part: MimePart): MimePart[] {
  return part.children.length > 0 ? part.children.flatMap(leavesOf) : [part];
}

/** Reads a mail or an MHTML page whole, so the caller must limit its size. `recode` makes a header UTF-8. */
export async function readMime(bytes: Buffer, recode?: Recode): Promise<MimeMessage> {
  const parser = new PostalMime({ maxPartCount: MAX_PARTS, forceRfc822Attachments: true });
  if (recode) recodeHeaders(parser as unknown as LineReader, recode);
  // Scripts often print a byte order mark or empty lines first, which would end the headers before they start.
  const [leading = ""] = /^(?:\xef\xbb\xbf)?\s*/.exec(bytes.toString("latin1", 0, 1024)) ?? [];
  const mail = await parser.parse(bytes.subarray(leading.length)).catch((cause) => {
    const message = "The file's MIME parts are damaged, too many or too deeply nested.";
    throw new ConvertdError("corrupt_input", message, { cause });
  });
  const root = partOf((parser as unknown as { root: Node }).root);
  const { boundary, start } = root.params;
  return {
    mail,
    root,
    parts: leavesOf(root),
    startId: withoutBrackets(start),
    isCutOff: boundary !== undefined && !bytes.includes(`--${boundary}--`),
  };
}
