import { type Address, addressParser } from "postal-mime";
import { type MimeMessage, type MimePart, readMime } from "../../../readers/mime";
import { decodeAs, decodeLabelled, markedCharset, namedCharset } from "./charset";
import { headerText, rawHeadersAsUtf8, withUtf8Words } from "./header-text";
import { invitationHeaders } from "./invitation";
import { type BodyPiece, EncryptedMail, type Mail, type MailFile, mailbox, type Reading, safeName } from "./mail";
import { signedContent, warnOfSignature } from "./smime";

export type Content = Pick<Mail, "body" | "files">;

const SIGNATURE = /^application\/(x-)?(pkcs7|pgp)-signature$/;
const PLAIN_TEXT = /^(text\/(plain|enriched|rfc822-headers)|message\/(delivery-status|disposition-notification))$/;
const TEXT_NAME = /^[^.]*$|\.(txt|html?)$/i;
const MAX_SIGNATURES = 4;

function addresses(list: Address[]): string {
  return list
    .map((entry) => (entry.group ? `${entry.name}: ${addresses(entry.group)};` : mailbox(entry.name, entry.address)))
    .join(", ");
}

/** The mail's own headers are recoded together, because more text makes a better guess at its charset. */
async function withUtf8Headers(file: Buffer, { encoding }: Reading): Promise<Buffer> {
  const wide = markedCharset(file);
  if (wide) return Buffer.from(decodeAs(file, wide) ?? "");
  const ends = [file.indexOf("\n\n"), file.indexOf("\n\r\n")].filter((end) => end >= 0);
  const headers = file.subarray(0, Math.min(file.length, ...ends));
  const recoded = await rawHeadersAsUtf8(headers, [encoding, namedCharset(file)]);
  return recoded === headers ? file : Buffer.concat([recoded, file.subarray(headers.length)]);
}

async function readParts(bytes: Buffer, reading: Reading): Promise<MimeMessage> {
  const labels = [reading.encoding, namedCharset(bytes)];
  const message = await readMime(bytes, (line) => rawHeadersAsUtf8(line, labels));
  for (const part of message.parts) {
    reading.keep(part.bytes);
    part.name &&= await headerText(part.name, reading.encoding);
  }
  return message;
}

/** The library would take the first paragraph of a file without headers for them, and drop it. */
function withHeaders(file: Buffer): Buffer {
  const startsWithHeader = /^\s*([!-9;-~]+:|From )/.test(file.toString("utf8", 0, 1024));
  return startsWithHeader ? file : Buffer.concat([Buffer.from("Content-Type: text/plain\n\n"), file]);
}

/** Joins the lines that the sender's program broke, which end in a space (RFC 3676). */
function unflowed(text: string, deletesSpace: boolean): string {
  const lines: string[] = [];
  let openQuote: string | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [start = "", quote = ""] = /^(>*) ?/.exec(line) ?? [];
    const words = line.slice(start.length);
    const flows = words.endsWith(" ") && words !== "-- ";
    const kept = flows && deletesSpace ? words.slice(0, -1) : words;
    if (openQuote === quote && words !== "-- ") lines[lines.length - 1] += kept;
    else lines.push(quote ? `${quote} ${kept}` : kept);
    openQuote = flows ? quote : undefined;
  }
  return lines.join("\n");
}

async function textPiece({ type, bytes, params }: MimePart, { encoding }: Reading): Promise<BodyPiece> {
  const labels = [params.charset, encoding];
  if (type === "text/html") return { html: await decodeLabelled(bytes, [...labels, namedCharset(bytes)]) };
  const text = await decodeLabelled(bytes, labels);
  const isFlowed = params.format?.toLowerCase() === "flowed";
  return { text: isFlowed ? unflowed(text, params.delsp?.toLowerCase() === "yes") : text };
}

function isInlineText({ type, disposition }: MimePart): boolean {
  return (type === "text/html" || PLAIN_TEXT.test(type)) && disposition !== "attachment";
}

function fileOf({ name, type, bytes, id, location, charset }: MimePart): MailFile {
  return { name: safeName(name, type), type, bytes, id, location, charset };
}

/** Of several versions of one body, the last that has HTML is the best. The files of all of them are kept. */
function bestVersion(versions: Content[]): Content {
  const has = (kind: "html" | "text") => (version: Content) =>
    version.body.some((piece) => kind in piece && /\S/.test(Object.values(piece).join("")));
  const best = versions.findLast(has("html")) ?? versions.find(has("text")) ?? versions.at(-1);
  return { body: best?.body ?? [], files: versions.flatMap(({ files }) => files) };
}

async function multipartContent(part: MimePart, reading: Reading, signatures: number): Promise<Content> {
  const contents: Content[] = [];
  for (const child of part.children) {
    if (part.type === "multipart/signed" && SIGNATURE.test(child.type)) warnOfSignature(reading);
    else contents.push(await contentOf(child, reading, signatures));
  }
  if (part.type === "multipart/alternative") return bestVersion(contents);
  return { body: contents.flatMap(({ body }) => body), files: contents.flatMap(({ files }) => files) };
}

/** `signatures` counts the layers of signed data around the part. */
async function contentOf(part: MimePart, reading: Reading, signatures: number): Promise<Content> {
  const { type, name } = part;
  if (type === "multipart/encrypted" || type === "application/pgp-encrypted") throw new EncryptedMail("PGP");
  if (part.children.length > 0) return multipartContent(part, reading, signatures);

  // A .p7m of another name is a signed document that was attached.
  const isSmime = name ? name.toLowerCase() === "smime.p7m" : /^application\/(x-)?pkcs7-mime$/.test(type);
  if (isSmime && signatures < MAX_SIGNATURES) {
    return readContent(signedContent(part.bytes, reading), reading, signatures + 1);
  }
  if (type.startsWith("multipart/")) {
    reading.warn("input_repaired", "The mail announces parts that cannot be found, so it is shown as it is written.");
    return { body: [await textPiece(part, reading)], files: [] };
  }
  if (isInlineText(part) && !name) return { body: [await textPiece(part, reading)], files: [] };
  const file = fileOf(part);
  const isPlaced = type.startsWith("image/") && part.disposition === "inline";
  return { body: isPlaced ? [{ picture: file }] : [], files: [file] };
}

/** The body and files of a MIME message that was wrapped in another. */
export async function readContent(bytes: Buffer, reading: Reading, signatures = 0): Promise<Content> {
  const { root } = await readParts(bytes, reading);
  return contentOf(root, reading, signatures);
}

export async function readEml(bytes: Buffer, reading: Reading): Promise<Mail> {
  const { mail, root, parts, isCutOff } = await readParts(withHeaders(await withUtf8Headers(bytes, reading)), reading);
  const written = (name: string): string[] => mail.headers.filter(({ key }) => key === name).map(({ value }) => value);
  async function people(name: string): Promise<string> {
    const lists = await Promise.all(written(name).map((value) => withUtf8Words(value, reading.encoding)));
    return addresses(lists.flatMap((list) => addressParser(list)));
  }

  const content = await contentOf(root, reading, 0);
  // Some programs give the body a file name.
  const [first] = parts;
  const namedBody = content.files.find((file) => file.bytes === first?.bytes);
  if (content.body.length === 0 && first && namedBody && isInlineText(first) && TEXT_NAME.test(namedBody.name)) {
    content.body.push(await textPiece(first, reading));
    namedBody.shown = "on its own";
  }
  const invitation = parts.find(({ type, params }) => type === "text/calendar" && params.method);
  if (isCutOff) reading.warn("content_missing", "The mail lacks its closing line, so its end may be missing.");
  return {
    subject: await headerText(written("subject")[0] ?? "", reading.encoding),
    headers: {
      From: await people("from"),
      To: await people("to"),
      Cc: await people("cc"),
      Bcc: await people("bcc"),
      // As it was written, the date keeps the sender's time zone.
      Date: written("date")[0],
      ...(invitation && invitationHeaders(await decodeLabelled(invitation.bytes, [invitation.charset]))),
    },
    ...content,
  };
}
