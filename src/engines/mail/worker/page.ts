import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { htmlBody } from "./html-body";
import type { BodyPiece, Mail, MailFile, Warn } from "./mail";

const MAX_PICTURES_MB = 96;

/** The rules for a body have no weight, so that its own win. Clipping keeps it from being drawn over the headers. */
const STYLE = `
body { margin: 0; font: 10.5pt "Liberation Sans", Arial, sans-serif; overflow-wrap: break-word }
@media screen { body { padding: 16px } }
.mail-rule { margin: 10pt 0; border-style: none; height: 1px; background: #999 }
.mail-subject { font-size: 15pt; margin: 0 0 6pt }
.mail-header { margin: 0 0 1pt; padding-left: 5em; text-indent: -5em }
.mail-label { display: inline-block; min-width: 5em; margin-right: -0.28em; text-indent: 0; color: #555 }
.mail-body { position: relative; display: flow-root; overflow-y: clip }
.mail-text { margin: 0; white-space: pre-wrap; unicode-bidi: plaintext; font: 9.5pt/1.35 "Liberation Mono", monospace }
.mail-attachments { margin: 0; line-height: 1.35 }
.mail-forwarded { padding: 24pt 0 0 18pt }
:where(.mail-body) :where(*) { max-width: 100% }
:where(.mail-body) :where(pre) { white-space: pre-wrap }
:where(.mail-body) :where(img) { object-fit: contain; max-height: 24cm }
:where(.mail-body) :where(blockquote[type="cite"]) { margin: 0.5em 0; padding-left: 1em; border-left: 2px solid #ccc }`;

/** LibreOffice would turn a border into a box around each line. */
const RULE = '<hr class="mail-rule">';

/** What a browser can draw, by the start of its bytes. Mails often give pictures a wrong type, or none. */
const PICTURE_TYPES: Record<string, RegExp> = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "image/bmp": /^BM/,
  "image/avif": /^.{4}ftypavif/s,
  "image/svg+xml": /^[^<]{0,8}(<[?!][^>]*>\s*)*<svg\b/,
};

type Draft = {
  css: string[];
  pictureBytes: number;
  /** The references to the internet, and those to parts that the mail lacks or that a browser cannot draw. */
  remote: Set<string>;
  unshown: Set<string>;
};

const escaped = Bun.escapeHTML;

function pictureAddress({ bytes }: MailFile, draft: Draft): string | undefined {
  const start = bytes.toString("latin1", 0, 1024);
  const type = Object.keys(PICTURE_TYPES).find((known) => PICTURE_TYPES[known]?.test(start));
  if (!type) return undefined;
  // A body can use one picture any number of times.
  draft.pictureBytes += bytes.length;
  if (draft.pictureBytes > MAX_PICTURES_MB * MB) {
    throw new ConvertdError("limit_exceeded", `The pictures that a mail shows may have at most ${MAX_PICTURES_MB} MB.`);
  }
  return `data:${type};base64,${bytes.toString("base64")}`;
}

/** Some programs leave the id out, and refer to a picture by its name: cid:image001.png@01D9 is image001.png. */
function referredFile(files: MailFile[], reference: string): MailFile | undefined {
  if (!/^cid:/i.test(reference)) {
    return files.find(({ location }) => location === reference) ?? files.find(({ name }) => name === reference);
  }
  const written = reference.slice("cid:".length);
  const unescaped = written.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const byId = files.find(({ id }) => id === written || id === unescaped);
  const byIdInAnyCase = files.find(({ id }) => id?.toLowerCase() === unescaped.toLowerCase());
  return byId ?? byIdInAnyCase ?? files.find(({ name }) => name === unescaped.split("@")[0]);
}

function resolve(reference: string, mail: Mail, draft: Draft): string | undefined {
  if (/^data:image\//i.test(reference)) return reference;
  const file = referredFile(mail.files, reference);
  const address = file && pictureAddress(file, draft);
  if (file && address) file.shown = "in the text";
  else if (file || /^cid:/i.test(reference)) draft.unshown.add(reference);
  else if (reference) draft.remote.add(reference);
  return address;
}

function textHtml(text: string): string {
  const printable = text.replace(/\r\n?/g, "\n").replace(/(?![\t\n])\p{Cc}/gu, "");
  return `<pre class="mail-text">${escaped(printable.trimEnd())}</pre>`;
}

function writtenPieceHtml(piece: BodyPiece, mail: Mail, draft: Draft): string {
  if ("picture" in piece) return "";
  if ("text" in piece) return textHtml(piece.text);
  const id = `mail-body-${draft.css.length}`;
  const { markup, css } = htmlBody(piece.html, id, (reference) => resolve(reference.trim(), mail, draft));
  draft.css.push(css);
  return markup;
}

function placedPictureHtml(file: MailFile, draft: Draft): string {
  const address = file.shown ? undefined : pictureAddress(file, draft);
  if (!address) return "";
  file.shown = "on its own";
  return `<p><img src="${address}" alt="${escaped(file.name)}"></p>`;
}

/** The HTML comes first, because a picture that it refers to is not shown a second time on its own. */
function bodyHtml(mail: Mail, draft: Draft): string {
  const written = mail.body.map((piece) => writtenPieceHtml(piece, mail, draft));
  return mail.body
    .map((piece, position) => ("picture" in piece ? placedPictureHtml(piece.picture, draft) : written[position]))
    .filter(Boolean)
    .map((html) => `<article class="mail-body">${html}</article>`)
    .join("\n");
}

function sizeInWords(bytes: number): string {
  if (bytes < 1024) return bytes === 1 ? "1 byte" : `${bytes} bytes`;
  return bytes < MB ? `${Math.round(bytes / 1024)} kB` : `${(bytes / MB).toFixed(1)} MB`;
}

function oneLine(text: string): string {
  return escaped(text.replace(/\p{Cc}+/gu, " ").trim());
}

function headersHtml(mail: Mail, heading: "h1" | "h2"): string {
  const lines = Object.entries(mail.headers)
    .filter(([, value]) => value)
    .map(([label, value]) => `<p class="mail-header"><b class="mail-label">${label}:</b> ${oneLine(value ?? "")}</p>`);
  const subject = oneLine(mail.subject) || "(no subject)";
  const title = `<${heading} class="mail-subject" dir="auto">${subject}</${heading}>`;
  return `<header>${title}\n${lines.join("\n")}</header>${RULE}`;
}

function attachmentsHtml({ files }: Mail): string {
  const lines = files
    .filter(({ shown }) => shown !== "in the text")
    .map(({ name, bytes }) => `<bdi>${escaped(name)}</bdi> (${sizeInWords(bytes.length)})`);
  if (lines.length === 0) return "";
  return `${RULE}<p class="mail-attachments"><b class="mail-label">Attachments:</b><br>${lines.join("<br>")}</p>`;
}

function mailHtml(mail: Mail, heading: "h1" | "h2", draft: Draft): string {
  // The body settles which files are pictures in the text, and so no attachments.
  const body = bodyHtml(mail, draft);
  const forwarded = mail.files.map(
    (file) => file.forwarded && `<article class="mail-forwarded">${mailHtml(file.forwarded, "h2", draft)}</article>`,
  );
  return [headersHtml(mail, heading), body, attachmentsHtml(mail), ...forwarded.filter(Boolean)].join("\n");
}

/** A mail as one page that refers to no other file. It marks the files that it shows. */
export function mailPage(mail: Mail, warn: Warn): string {
  const draft: Draft = { css: [], pictureBytes: 0, remote: new Set(), unshown: new Set() };
  const body = mailHtml(mail, "h1", draft);
  if (draft.remote.size > 0) {
    warn("links_ignored", `A mail's remote pictures and styles are never fetched: ${draft.remote.size} left out.`);
  }
  if (draft.unshown.size > 0) {
    warn(
      "images_dropped",
      `Pictures that the mail lacks, or that cannot be drawn, were left out: ${draft.unshown.size}.`,
    );
  }
  const styles = [STYLE, ...draft.css].map((css) => `<style>${css}</style>`).join("\n");
  const head = `<meta charset="utf-8"><title>${oneLine(mail.subject)}</title>\n${styles}`;
  return `<!DOCTYPE html>\n<html><head>${head}</head>\n<body>${body}</body></html>\n`;
}
