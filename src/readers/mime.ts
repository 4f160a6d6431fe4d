import PostalMime, { type Email, type Header } from "postal-mime";
import { ConvertdError } from "../core/errors";

/** One part of a MIME message that has content of its own, without its transfer encoding. */
export type MimePart = {
  /** In lower case, such as "text/html". */
  type: string;
  charset?: string;
  /** The Content-ID, without its angle brackets. */
  id?: string;
  /** The Content-Location: the address that the part was saved from. */
  location?: string;
  bytes: Buffer;
};

export type MimeMessage = {
  /** The headers, bodies and attachments, as a mail program would show them. */
  mail: Email;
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
  contentType: { parsed: { value: string; params: Record<string, string | undefined> } };
  content: ArrayBuffer | null;
};

const MAX_PARTS = 10_000;

function withoutBrackets(id: string | undefined): string | undefined {
  return id?.trim().replace(/^<|>$/g, "");
}

function partsOf(node: Node): MimePart[] {
  if (node.childNodes.length > 0) return node.childNodes.flatMap(partsOf);
  const header = (name: string): string | undefined => node.headers.find(({ key }) => key === name)?.value;
  const { value, params } = node.contentType.parsed;
  return [
    {
      type: value.toLowerCase(),
      charset: params.charset,
      id: withoutBrackets(header("content-id")),
      location: header("content-location"),
      bytes: Buffer.from(node.content ?? new ArrayBuffer(0)),
    },
  ];
}

/** Reads a mail or an MHTML page whole, so the caller must limit its size. */
export async function readMime(bytes: Buffer): Promise<MimeMessage> {
  const parser = new PostalMime({ maxPartCount: MAX_PARTS });
  // Scripts often print a byte order mark or empty lines first, which would end the headers before they start.
  const [leading = ""] = /^(?:\xef\xbb\xbf)?\s*/.exec(bytes.toString("latin1", 0, 1024)) ?? [];
  const mail = await parser.parse(bytes.subarray(leading.length)).catch((cause) => {
    const message = "The file's MIME parts are damaged, too many or too deeply nested.";
    throw new ConvertdError("corrupt_input", message, { cause });
  });
  const { root } = parser as unknown as { root: Node };
  const { boundary, start } = root.contentType.parsed.params;
  return {
    mail,
    parts: partsOf(root),
    startId: withoutBrackets(start),
    isCutOff: boundary !== undefined && !bytes.includes(`--${boundary}--`),
  };
}
