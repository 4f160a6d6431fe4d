import CFB from "cfb";

const TAGS = {
  messageClass: 0x001a,
  subject: 0x0037,
  senderName: 0x0c1a,
  senderEmail: 0x0c1f,
  recipientType: 0x0c15,
  body: 0x1000,
  rtf: 0x1009,
  html: 0x1013,
  name: 0x3001,
  email: 0x3003,
  data: 0x3701,
  fileName: 0x3707,
  contentId: 0x3712,
  internetCodePage: 0x3fde,
  locale: 0x3ff1,
  codePage: 0x3ffd,
};

const hex = (number, digits) => number.toString(16).toUpperCase().padStart(digits, "0");

function addProperties(file, folder, headerBytes, { recipients = [], attachments = [], message, ...properties }) {
  const table = [Buffer.alloc(headerBytes)];
  for (const [key, value] of Object.entries(properties)) {
    const add = (type, bytes) => CFB.utils.cfb_add(file, `${folder}__substg1.0_${hex(TAGS[key], 4)}${type}`, bytes);
    if (typeof value === "string") add("001F", Buffer.from(value, "utf16le"));
    else if (value.eightBit) add("001E", value.eightBit);
    else if (typeof value !== "number") add("0102", value);
    else table.push(Buffer.from(new Uint32Array([TAGS[key] * 0x10000 + 3, 6, value, 0]).buffer));
  }
  CFB.utils.cfb_add(file, `${folder}__properties_version1.0`, Buffer.concat(table));
  for (const [position, recipient] of recipients.entries()) {
    addProperties(file, `${folder}__recip_version1.0_#${hex(position, 8)}/`, 8, recipient);
  }
  for (const [position, attachment] of attachments.entries()) {
    addProperties(file, `${folder}__attach_version1.0_#${hex(position, 8)}/`, 8, attachment);
  }
  if (message) addProperties(file, `${folder}__substg1.0_3701000D/`, 24, message);
}

/**
 * The bytes of a .msg file. A property is a string, a number, a buffer, or `{ eightBit }` for a string in a code page.
 * An attachment may have a `message` in place of its `data`.
 */
export function outlookMessage(properties) {
  const file = CFB.utils.cfb_new();
  addProperties(file, "/", 32, { messageClass: "IPM.Note", ...properties });
  return Buffer.from(CFB.write(file, { type: "buffer" }));
}

/** One part of a MIME message, in base64. */
export function mimePart(type, content, ...headers) {
  const encoded = Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\r\n");
  return [`Content-Type: ${type}`, "Content-Transfer-Encoding: base64", ...headers, "", encoded].join("\r\n");
}

export function multipart(subtype, ...parts) {
  const boundary = `b${Bun.hash(parts.join(""))}`;
  const lines = parts.flatMap((part) => [`--${boundary}`, part]);
  return [`Content-Type: multipart/${subtype}; boundary="${boundary}"`, "", ...lines, `--${boundary}--`, ""].join(
    "\r\n",
  );
}

export function mimeMail(content, headers = {}) {
  const all = {
    From: "Ann <ann@example.org>",
    To: "bob@example.org",
    Subject: "Report",
    "MIME-Version": "1.0",
    ...headers,
  };
  return [...Object.entries(all).map(([name, value]) => `${name}: ${value}`), content].join("\r\n");
}

/** A PNG of one pixel. */
export const PICTURE = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
