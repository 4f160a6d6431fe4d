import PostalMime, { decodeWords, type Email, type Header } from "postal-mime";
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
  /** The file name that the sender gave it. */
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

const MAX_PARTS = 10_000;

function withoutBrackets(id: string | undefined): string | undefined {
  return id?.trim().replace(/^<|>$/g, "");
}

function partOf(node: Node): MimePart {
  const header = (name: string): string | undefined => node.headers.find(({ key }) => key === name)?.value;
  const { value, params } = node.contentType.parsed;
  const disposition = node.contentDisposition.parsed;
  const name = disposition.params.filename || params.name;
  return {
    type: value.toLowerCase(),
    params,
    charset: params.charset,
    id: withoutBrackets(header("content-id")),
    location: header("content-location"),
    disposition: disposition.value.toLowerCase(),
    name: name ? decodeWords(name) : undefined,
    bytes: Buffer.from(node.content ?? new ArrayBuffer(0)),
    children: node.childNodes.map(partOf),
  };
}

function leavesOf(part: MimePart): MimePart[] {
  return part.children.length > 0 ? part.children.flatMap(leavesOf) : [part];
}

/** Reads a mail or an MHTML page whole, so the caller must limit its size. */
export async function readMime(bytes: Buffer): Promise<MimeMessage> {
  const parser = new PostalMime({ maxPartCount: MAX_PARTS, forceRfc822Attachments: true });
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
