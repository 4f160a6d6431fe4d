import { createCipheriv, createHash, createHmac, randomBytes } from "node:crypto";

const hash = (...parts) => createHash("sha512").update(Buffer.concat(parts)).digest();
const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
const hex = (text) => Buffer.from(text, "hex");
const padded = (bytes, step) => Buffer.concat([bytes], Math.ceil(bytes.length / step) * step);
const aes = (key, iv, bytes) =>
  createCipheriv("aes-256-cbc", key.subarray(0, 32), iv.subarray(0, 16))
    .setAutoPadding(false)
    .update(padded(bytes, 16));
const [END, NONE] = [0xfffffffe, 0xffffffff];

function entry(name, type, right, child, start, size) {
  const bytes = Buffer.alloc(128);
  bytes.writeUInt16LE(bytes.write(name, "utf16le") + 2, 64);
  bytes.set([type, 1, ...words(NONE, right, child)], 66);
  bytes.set(words(start, size), 116);
  return bytes;
}

/** An OLE file of under 64 KB, whose streams are both too long for the mini stream. */
function ole(info, content) {
  const table = [0xfffffffd, END];
  const starts = [info, content].map((stream) => {
    const start = table.length;
    for (let at = 512; at < stream.length; at += 512) table.push(table.length + 1);
    table.push(END);
    return start;
  });
  const head = Buffer.alloc(512, 0xff).fill(0, 0, 80);
  head.set(hex("d0cf11e0a1b11ae1"));
  head.set(hex("3e000300feff09000600"), 24);
  head.set(words(1, 1, 0, 4096, END, 0, END), 44);
  const folder = Buffer.concat([
    entry("Root Entry", 5, NONE, 1, END, 0),
    entry("EncryptionInfo", 2, 2, NONE, starts[0], info.length),
    entry("EncryptedPackage", 2, NONE, NONE, starts[1], content.length),
  ]);
  const sectors = words(...Array.from({ length: 128 }, (_, index) => table[index] ?? NONE));
  return Buffer.concat([head, sectors, folder, info, content].map((part) => padded(part, 512)));
}

/** Locks a package as Word and Excel do (ECMA-376 Agile encryption), which LibreOffice will not write on request. */
export function agileLocked(plain, password) {
  const [key, salt, verifier, macKey] = [32, 16, 16, 64].map((length) => randomBytes(length));
  const segments = [words(plain.length, 0)];
  for (let at = 0; at < plain.length; at += 4096) {
    segments.push(aes(key, hash(salt, words(at / 4096)), plain.subarray(at, at + 4096)));
  }
  const content = Buffer.concat(segments);
  let spun = hash(salt, Buffer.from(password, "utf16le"));
  for (let round = 0; round < 100_000; round++) spun = hash(words(round), spun);
  const byPassword = (block, bytes) => aes(hash(spun, hex(block)), salt, bytes).toString("base64");
  const byKey = (block, bytes) => aes(key, hash(salt, hex(block)), bytes).toString("base64");
  const cipher = `saltSize="16" blockSize="16" keyBits="256" hashSize="64" cipherAlgorithm="AES" cipherChaining="ChainingModeCBC" hashAlgorithm="SHA512" saltValue="${salt.toString("base64")}"`;
  const schemas = "http://schemas.microsoft.com/office/2006";
  const xml = `<?xml version="1.0" encoding="UTF-8"?><encryption xmlns="${schemas}/encryption" xmlns:p="${schemas}/keyEncryptor/password">
    <keyData ${cipher}/><dataIntegrity encryptedHmacKey="${byKey("5fb2ad010cb9e1f6", macKey)}"
    encryptedHmacValue="${byKey("a0677f02b22c8433", createHmac("sha512", macKey).update(content).digest())}"/>
    <keyEncryptors><keyEncryptor uri="${schemas}/keyEncryptor/password"><p:encryptedKey spinCount="100000" ${cipher}
    encryptedVerifierHashInput="${byPassword("fea7d2763b4b9e79", verifier)}"
    encryptedVerifierHashValue="${byPassword("d7aa0f6d3061344e", hash(verifier))}"
    encryptedKeyValue="${byPassword("146e0be7abacd0d6", key)}"/></keyEncryptor></keyEncryptors></encryption>`;
  return ole(Buffer.concat([hex("0400040040000000"), Buffer.from(xml.padEnd(4096))]), content);
}

/** Locks a package as Office 2007 does (ECMA-376 standard encryption, with AES-128 and SHA-1). */
export function standardLocked(plain, password) {
  const sha1 = (...parts) => createHash("sha1").update(Buffer.concat(parts)).digest();
  const salt = randomBytes(16);
  const verifier = randomBytes(16);
  let spun = sha1(salt, Buffer.from(password, "utf16le"));
  for (let round = 0; round < 50_000; round++) spun = sha1(words(round), spun);
  const key = sha1(padded(sha1(spun, words(0)), 64).map((byte) => byte ^ 0x36)).subarray(0, 16);
  const encrypt = (bytes) => createCipheriv("aes-128-ecb", key, null).setAutoPadding(false).update(padded(bytes, 16));
  const flags = 0x24;
  const provider = Buffer.from("Microsoft Enhanced RSA and AES Cryptographic Provider\0", "utf16le");
  const header = Buffer.concat([words(flags, 0, 0x660e, 0x8004, 128, 0x18, 0, 0), provider]);
  const check = [words(salt.length), salt, encrypt(verifier), words(20), encrypt(sha1(verifier))];
  const info = Buffer.concat([hex("03000200"), words(flags, header.length), header, ...check]);
  return ole(padded(info, 4096), Buffer.concat([words(plain.length, 0), encrypt(padded(plain, 4096))]));
}
