import { baseName } from "../../../catalog/file-names";
import { FORMATS, formatOfMime } from "../../../catalog/formats";
import { ConvertdError } from "../../../core/errors";
import type { WarningCode } from "../../../core/warnings";

// A mail as the page needs it, whichever format it was read from.

/** An attachment or an inline picture. */
export type MailFile = {
  /** A plain name, without folders. */
  name: string;
  /** The media type that the mail claims for it, in lower case. */
  type: string;
  bytes: Buffer;
  /** The charset that the mail claims for it, if it is text. */
  charset?: string;
  /** The Content-ID and the Content-Location, by which an HTML body refers to it. */
  id?: string;
  location?: string;
  /** Set when the page is written. A picture in the text is part of the body, and is no attachment. */
  shown?: "in the text" | "on its own";
  /** What it holds, if it is a mail itself. */
  forwarded?: Mail;
};

/** A picture is one that the sender placed between two pieces of the body. */
export type BodyPiece = { html: string } | { text: string } | { picture: MailFile };

export type Mail = {
  subject: string;
  /** Such as From and Date, in the order in which they are shown. Those without a value are left out there. */
  headers: Record<string, string | undefined>;
  body: BodyPiece[];
  files: MailFile[];
};

export type Warn = (code: WarningCode, message: string) => void;

/** What the readers share while they read one mail and those within it. */
export type Reading = {
  /** The user's choice, for text whose encoding the mail does not name. */
  encoding: string | undefined;
  warn: Warn;
  /** Takes note of decoded content, shown or not, so that it is scanned. Throws once there is too much of it. */
  keep(bytes: Buffer): void;
};

export class EncryptedMail extends ConvertdError {
  constructor(method: "S/MIME" | "PGP") {
    const advice = "Open it in a mail program that has the key, and save it decrypted.";
    super("unsupported_input", `The mail is encrypted with ${method}. ${advice}`);
  }
}

const MAX_NAME_BYTES = 200;

export function mailbox(name: string | undefined, address: string | undefined): string {
  if (!name || !address || name === address) return name || address || "";
  return `${name} <${address}>`;
}

/** A name that is safe as a file's, and that cannot hide its extension by turning the direction of writing. */
export function safeName(given: string | undefined, type: string): string {
  const plain = baseName(given ?? "")
    .toWellFormed()
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, "")
    .trim();
  if (/^\.*$/.test(plain)) {
    const format = formatOfMime(type);
    if (format) return `attachment.${FORMATS[format].extensions[0]}`;
    return type === "text/calendar" ? "invitation.ics" : "attachment";
  }
  const extension = /\.\w{1,10}$/.exec(plain)?.[0] ?? "";
  const letters = [...plain.slice(0, plain.length - extension.length)].slice(0, MAX_NAME_BYTES);
  while (Buffer.byteLength(letters.join("")) > MAX_NAME_BYTES) letters.pop();
  return letters.join("") + extension;
}
