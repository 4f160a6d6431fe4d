import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { readEml } from "./eml";
import { EncryptedMail, type Mail, type MailFile, type Reading, type Warn } from "./mail";
import { readMsg } from "./msg";

const MAX_MAIL_MB = 128;
/** These count what a forwarded mail holds again for each mail around it. */
const MAX_DECODED_MB = 384;
const MAX_PARTS = 10_000;
const MAX_FORWARDS_DEEP = 10;

const OLE_MARK = "d0cf11e0a1b11ae1";

function isOle(bytes: Buffer): boolean {
  return bytes.toString("hex", 0, 8) === OLE_MARK;
}

function isMail({ name, type, bytes }: MailFile): boolean {
  return /^message\/(rfc822|global)$/.test(type) || /\.eml$/i.test(name) || (/\.msg$/i.test(name) && isOle(bytes));
}

/** PGP can also encrypt just the text, which is then one armoured block. */
function isPgpText({ body }: Mail): boolean {
  const [first] = body;
  return first !== undefined && "text" in first && first.text.trimStart().startsWith("-----BEGIN PGP MESSAGE-----");
}

/** A forwarded mail that cannot be read stays an ordinary attachment. */
async function readForwarded(file: MailFile, reading: Reading, depth: number): Promise<Mail | undefined> {
  const leaveOut = (why: string): undefined =>
    void reading.warn("features_dropped", `The forwarded mail ${file.name} is not shown. ${why}`);
  if (depth > MAX_FORWARDS_DEEP) return leaveOut(`It lies within more than ${MAX_FORWARDS_DEEP} others.`);
  try {
    return await readMail(file.bytes, reading, depth);
  } catch (error) {
    if (!(error instanceof ConvertdError) || error.code === "limit_exceeded") throw error;
    return leaveOut(error.message);
  }
}

async function readMail(bytes: Buffer, reading: Reading, depth: number): Promise<Mail> {
  const mail = await (isOle(bytes) ? readMsg(bytes, reading) : readEml(bytes, reading));
  if (isPgpText(mail)) throw new EncryptedMail("PGP");
  const hasBody = mail.body.some((piece) => !("text" in piece) || /\S/.test(piece.text));
  if (!hasBody && !mail.subject && mail.files.length === 0 && !Object.values(mail.headers).some(Boolean)) {
    throw new ConvertdError("nothing_to_convert", "The mail has no sender, recipient, subject, body or attachment.");
  }
  for (const file of mail.files) {
    if (isMail(file)) file.forwarded = await readForwarded(file, reading, depth + 1);
    if (file.type.endsWith("ms-tnef") || file.name.toLowerCase() === "winmail.dat") {
      reading.warn(
        "features_dropped",
        `${file.name} may hold Outlook's formatting and attachments, and is not opened.`,
      );
    }
  }
  return mail;
}

/** Reads a mail of either format with those that it forwards. `decodedParts` is all the content found in them. */
export async function openMail(
  path: string,
  encoding: string | undefined,
  warn: Warn,
): Promise<{ mail: Mail; decodedParts: Set<Buffer> }> {
  const file = Bun.file(path);
  if (file.size > MAX_MAIL_MB * MB)
    throw new ConvertdError("limit_exceeded", `A mail may have at most ${MAX_MAIL_MB} MB.`);

  const decodedParts = new Set<Buffer>();
  let decodedBytes = 0;
  function keep(bytes: Buffer): void {
    decodedParts.add(bytes);
    decodedBytes += bytes.length;
    if (decodedParts.size <= MAX_PARTS && decodedBytes <= MAX_DECODED_MB * MB) return;
    const message = `A mail and those within it may have at most ${MAX_PARTS} parts, of ${MAX_DECODED_MB} MB in all.`;
    throw new ConvertdError("limit_exceeded", message);
  }
  const mail = await readMail(Buffer.from(await file.arrayBuffer()), { encoding, warn, keep }, 0);
  return { mail, decodedParts };
}
