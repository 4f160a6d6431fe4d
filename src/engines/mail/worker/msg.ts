import { isUtf8 } from "node:buffer";
import library, { type FieldsData } from "@kenjiuno/msgreader";
import iconv from "iconv-lite";
import { encodingNamed } from "../../../catalog/options/text";
import { ConvertdError } from "../../../core/errors";
import { charsetOfCodePage, decodeLabelled, guessCharset, namedCharset } from "./charset";
import { type Content, readContent } from "./eml";
import { type BodyPiece, type Mail, type MailFile, mailbox, type Reading, safeName } from "./mail";
import { readRtfBody } from "./rtf";
import { signedContent } from "./smime";

/** From this CommonJS module, the default import is the class when run from source, but the module once compiled. */
const MsgReader = (library as { default?: typeof library }).default ?? library;
type MsgReader = library;

/** The lower half of a property's tag is its type. This one is a string in the message's code page. */
const EIGHT_BIT_STRING = 0x001e;
/** Every ASN.1 structure of S/MIME starts with this byte. */
const ASN1_SEQUENCE = 0x30;

/** The code page in which Windows keeps text, with the languages that use it, as the lower ten bits of a locale's id. */
const LANGUAGES: Record<string, number[]> = {
  cp874: [0x1e],
  cp932: [0x11],
  cp949: [0x12],
  cp1250: [0x05, 0x0e, 0x15, 0x18, 0x1b, 0x24],
  cp1251: [0x02, 0x19, 0x22, 0x23, 0x2f, 0x3f],
  cp1253: [0x08],
  cp1254: [0x1f],
  cp1255: [0x0d],
  cp1256: [0x01, 0x20, 0x29],
  cp1257: [0x25, 0x26, 0x27],
  cp1258: [0x2a],
};

const TEXT_FIELDS = (
  "subject body bodyHtml headers messageClass senderName senderEmail senderSmtpAddress name email smtpAddress " +
  "fileName fileNameShort attachMimeTag pidContentId clientSubmitTime messageDeliveryTime apptStartWhole apptEndWhole " +
  "apptLocation"
).split(" ") as (keyof FieldsData)[];

function damaged(cause?: unknown): ConvertdError {
  return new ConvertdError("corrupt_input", "The Outlook message is damaged or cut off.", { cause });
}

/** The parts of the library's reader of OLE files that follow the file's own pointers and sizes. */
type OleReader = {
  getNextBlockInner(sector: number, table: number[]): number;
  createPropertyHierarchy(entries: object[], folder: object): void;
  readProperty(entry: { sizeBlock: number }): Uint8Array;
};

/** In a damaged file, pointers can form a circle, which the library would follow until memory runs out. */
function boundByFileSize(reader: MsgReader, fileBytes: number): void {
  const ole = (reader as unknown as { reader: OleReader }).reader;
  const { getNextBlockInner, createPropertyHierarchy, readProperty } = ole;
  // A sector has at least 64 bytes, and a sound file has each of them visited only a few times.
  let stepsLeft = fileBytes / 4;
  function step<Value>(value: Value): Value {
    if (stepsLeft-- < 0) throw new Error("The file's pointers form a circle.");
    return value;
  }
  ole.getNextBlockInner = (sector, table) => step(getNextBlockInner.call(ole, sector, table));
  ole.createPropertyHierarchy = (entries, folder) => {
    // The library calls this again for each folder, and hands the counting list on.
    ole.createPropertyHierarchy = createPropertyHierarchy;
    ole.createPropertyHierarchy(new Proxy(entries, { get: (list, key) => step(Reflect.get(list, key)) }), folder);
  };
  ole.readProperty = (entry) => {
    if (entry.sizeBlock > fileBytes) throw new Error("A stream is larger than the file.");
    return readProperty.call(ole, entry);
  };
}

/** The library gives a property the type that the file states, which in a damaged file may be any. */
function requireTextFields(fields: FieldsData): void {
  const wrong = TEXT_FIELDS.find((key) => fields[key] !== undefined && typeof fields[key] !== "string");
  if (wrong) throw new Error(`The property ${wrong} is not text.`);
  const { recipients = [], attachments = [], innerMsgContentFields } = fields;
  for (const inner of [...recipients, ...attachments, innerMsgContentFields]) if (inner) requireTextFields(inner);
}

function parse(bytes: Buffer, config: MsgReader["parserConfig"]): { reader: MsgReader; fields: FieldsData } {
  try {
    const reader = new MsgReader(new Uint8Array(bytes).buffer);
    boundByFileSize(reader, bytes.length);
    reader.parserConfig = config;
    const fields = reader.getFileData();
    if (fields.error) throw new Error(fields.error);
    requireTextFields(fields);
    return { reader, fields };
  } catch (cause) {
    throw damaged(cause);
  }
}

/** The internet code page is the one that the mail travelled in. It tells how it is kept only if Windows uses it too. */
async function stringCharset(fields: FieldsData, strings: Buffer, { encoding }: Reading): Promise<string> {
  const language = (fields.messageLocaleId ?? 0) & 0x3ff;
  const travelled = fields.internetCodepage ?? 0;
  const candidates = [
    charsetOfCodePage(fields.messageCodepage),
    encoding && encodingNamed(encoding),
    isUtf8(strings) ? "utf-8" : undefined,
    Object.keys(LANGUAGES).find((charset) => LANGUAGES[charset]?.includes(language)),
    travelled < 1259 ? charsetOfCodePage(travelled) : undefined,
  ];
  const usable = (charset = ""): boolean => iconv.encodingExists(charset) && !/ascii|utf-16/.test(charset);
  return candidates.find(usable) ?? guessCharset(strings);
}

/** The library must be told the code page before it reads, so a message with 8-bit strings is read twice. */
async function open(bytes: Buffer, reading: Reading): Promise<{ reader: MsgReader; fields: FieldsData }> {
  const strings: Uint8Array[] = [];
  const first = parse(bytes, {
    propertyObserver(_, tag, raw) {
      // The table of properties lists each string again, with eight bytes that hold its length.
      const isLength = raw?.length === 8 && raw[3] === 0;
      if (raw && !isLength && (tag & 0xffff) === EIGHT_BIT_STRING) strings.push(raw, Buffer.from("\n"));
    },
  });
  if (strings.length === 0) return first;
  const text = Buffer.from(Buffer.concat(strings).filter((byte) => byte !== 0));
  return parse(bytes, { ansiEncoding: await stringCharset(first.fields, text, reading) });
}

function filesOf(reader: MsgReader, fields: FieldsData, reading: Reading): MailFile[] {
  const files: MailFile[] = [];
  for (const attachment of fields.attachments ?? []) {
    const type = attachment.attachMimeTag?.toLowerCase() ?? "";
    const inner = attachment.innerMsgContentFields;
    // The library takes an embedded OLE object for a message too, but an object has no class.
    const isMessage = inner?.messageClass !== undefined || inner?.subject !== undefined;
    const title = attachment.fileName || attachment.fileNameShort || attachment.name;
    const name = safeName(
      isMessage ? `${(inner?.subject || title || "mail").replace(/[/\\]/g, "-")}.msg` : title,
      type,
    );
    if (!isMessage && attachment.dataId === undefined) {
      reading.warn("features_dropped", `${name} is a link or an embedded object, and was left out.`);
      continue;
    }
    let bytes: Buffer;
    try {
      bytes = Buffer.from(reader.getAttachment(attachment).content);
    } catch (cause) {
      throw damaged(cause);
    }
    reading.keep(bytes);
    files.push({ name, type, bytes, id: attachment.pidContentId?.replace(/^<|>$/g, "") });
  }
  return files;
}

async function bodyOf(fields: FieldsData, reading: Reading): Promise<BodyPiece[]> {
  if (fields.html?.length) {
    const bytes = Buffer.from(fields.html);
    const labels = [charsetOfCodePage(fields.internetCodepage), reading.encoding, namedCharset(bytes)];
    return [{ html: await decodeLabelled(bytes, labels) }];
  }
  if (fields.bodyHtml) return [{ html: fields.bodyHtml }];

  const plain = fields.body?.trim() ? [{ text: fields.body }] : undefined;
  if (!fields.compressedRtf?.length) return plain ?? [];
  const rtf = readRtfBody(fields.compressedRtf, reading);
  if (!rtf) {
    if (!plain) throw damaged();
    reading.warn("input_repaired", "The message's formatted body is damaged, so its plain text is shown.");
    return plain;
  }
  if ("html" in rtf.piece) return [rtf.piece];
  if (rtf.isRichText) {
    reading.warn(
      "layout_approximate",
      "The body is Outlook's rich text, which is shown without its fonts and pictures.",
    );
  }
  return plain ?? [rtf.piece];
}

/** Outlook keeps a signed or encrypted mail whole, as the message's only attachment. */
async function contentOf(fields: FieldsData, files: MailFile[], reading: Reading): Promise<Content> {
  const [only] = files;
  const isSmime = /\.SMIME(\.|$)/i.test(fields.messageClass ?? "");
  if (!isSmime || !only || files.length > 1) return { body: await bodyOf(fields, reading), files };
  return readContent(only.bytes[0] === ASN1_SEQUENCE ? signedContent(only.bytes, reading) : only.bytes, reading);
}

/** Within Exchange, an address is a directory path such as /O=FIRM/OU=…, which tells a reader nothing. */
function internetAddress(...addresses: (string | undefined)[]): string | undefined {
  return addresses.find((address) => address && !address.startsWith("/"));
}

function recipients({ recipients = [] }: FieldsData, kind: FieldsData["recipType"]): string {
  return recipients
    .filter(({ recipType }) => (typeof recipType === "string" ? recipType : "to") === kind)
    .map(({ name, smtpAddress, email }) => mailbox(name, internetAddress(smtpAddress, email)))
    .join(", ");
}

export async function readMsg(bytes: Buffer, reading: Reading): Promise<Mail> {
  const { reader, fields } = await open(bytes, reading);
  const writtenDate = /^date:[ \t]*(.+)$/im.exec(fields.headers ?? "")?.[1];
  return {
    subject: fields.subject ?? "",
    headers: {
      From: mailbox(fields.senderName, internetAddress(fields.senderSmtpAddress, fields.senderEmail)),
      To: recipients(fields, "to"),
      Cc: recipients(fields, "cc"),
      Bcc: recipients(fields, "bcc"),
      Date: writtenDate ?? fields.clientSubmitTime ?? fields.messageDeliveryTime,
      Start: fields.apptStartWhole,
      End: fields.apptEndWhole,
      Location: fields.apptLocation,
    },
    ...(await contentOf(fields, filesOf(reader, fields, reading), reading)),
  };
}
