import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import iconv from "iconv-lite";
import { mimePart, multipart, outlookMessage, PICTURE } from "../support/mail";
import { mailRig } from "../support/mail-rig";
import { BINARY } from "../support/service";
import { tool } from "../support/tools";

const { render, write } = await mailRig("msg");

/** Valid LZFu in which every byte is a literal, and a last reference that points at the end. */
function compressedRtf(rtf) {
  const DICTIONARY_BYTES = 207;
  const runs = rtf.padEnd(Math.ceil(rtf.length / 8) * 8).match(/.{8}/gs);
  const end = ((DICTIONARY_BYTES + runs.length * 8) % 4096) << 4;
  const data = Buffer.from(`\0${runs.join("\0")}\x01${String.fromCharCode(end >> 8, end & 255)}`, "latin1");
  const header = new Uint32Array([data.length + 12, runs.length * 8, 0x75465a4c, 0]);
  return Buffer.concat([Buffer.from(header.buffer), data]);
}

test("shows the headers, the HTML body with its picture, and the attachments", async () => {
  const message = outlookMessage({
    subject: "Grüße",
    senderName: "Ann",
    senderEmail: "/O=FIRM/CN=ANN",
    recipients: [
      { name: "Bob", email: "bob@example.org", recipientType: 1 },
      { name: "Cy", email: "cy@example.org", recipientType: 2 },
    ],
    body: "plain version",
    html: iconv.encode('<p>Привет</p><img src="cid:logo">', "koi8-r"),
    internetCodePage: 20866,
    attachments: [
      { fileName: "logo.png", contentId: "logo", data: PICTURE },
      { fileName: "C:\\notes.txt", data: Buffer.from("notes") },
    ],
  });
  const { page, text, files, scanned } = await render(message, { attachments: "embed" });
  expect(text).toBe(
    "Grüße From: Ann To: Bob <bob@example.org> Cc: Cy <cy@example.org> Привет Attachments: notes.txt (5 bytes)",
  );
  expect(page).toContain(PICTURE.toString("base64"));
  expect(files.map(({ name, path }) => [name, readFileSync(path, "utf8")])).toEqual([["notes.txt", "notes"]]);
  expect(scanned).toEqual([Buffer.from("notes"), PICTURE]);
});

test.each([
  ["its code page", { codePage: 932 }, "cp932", "会議の資料"],
  ["its language", { locale: 1032, internetCodePage: 65001 }, "cp1253", "Καλημέρα"],
  ["the code page that it travelled in", { internetCodePage: 1250 }, "cp1250", "Příliš"],
  ["the look of the text", {}, "cp1251", "Добрый день, высылаю вам договор на подпись"],
])("reads 8-bit strings by %s", async (_, properties, encoding, words) => {
  const eightBit = iconv.encode(words, encoding);
  const { text } = await render(outlookMessage({ ...properties, subject: { eightBit }, body: { eightBit } }));
  expect(text).toBe(`${words} ${words}`);
});

test("unwraps HTML from compressed RTF", async () => {
  const rtf = String.raw`{\rtf1\ansi\ansicpg1251\fromhtml1 {\*\htmltag64 <b>}\htmlrtf ignored\htmlrtf0 \'c4\'e0{\*\htmltag72 </b>}}`;
  const { page, warnings } = await render(outlookMessage({ subject: "S", body: "plain", rtf: compressedRtf(rtf) }));
  expect(page).toContain("<b>Да</b>");
  expect(warnings).toEqual([]);
});

test("shows the words of rich text, and says that its layout is lost", async () => {
  const rtf = String.raw`{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}{\colortbl;\red0;}{\stylesheet{Normal;}}{\info{\author Zed}}{\header Top}\f0 Gr\'fc{\v x}\v y\v0 \'df\v z\plain e\par{\pict 0102}a\cell b\cell\row}`;
  const { text, warnings } = await render(outlookMessage({ subject: "S", rtf: compressedRtf(rtf) }));
  expect(text).toBe("S Grüße a b");
  expect(warnings).toEqual(["layout_approximate"]);
});

test("falls back on the plain body when the RTF claims more bytes than it has", async () => {
  const rtf = compressedRtf("{\\rtf1 words}");
  rtf.writeUInt32LE(2 ** 31 - 8);
  const { text, warnings } = await render(outlookMessage({ subject: "S", body: "plain", rtf }));
  expect(text).toBe("S plain");
  expect(warnings).toEqual(["input_repaired"]);
});

test("shows a forwarded message, and scans what that holds", async () => {
  const message = {
    subject: "Inner",
    body: "inner words",
    attachments: [{ fileName: "a.txt", data: Buffer.from("deep") }],
  };
  const { text, scanned } = await render(
    outlookMessage({ subject: "Outer", body: "outer words", attachments: [{ message }] }),
  );
  expect(text).toMatch(
    /^Outer outer words Attachments: Inner\.msg .* Inner inner words Attachments: a\.txt \(4 bytes\)$/,
  );
  expect(scanned).toContainEqual(Buffer.from("deep"));
});

test("opens a signed message, and refuses an encrypted one", async () => {
  const wrapping = (messageClass, data) =>
    outlookMessage({ messageClass, subject: "S", attachments: [{ fileName: "smime.p7m", data }] });
  const signed = multipart(
    "signed",
    mimePart("text/plain", "signed words"),
    mimePart("application/pkcs7-signature", "x"),
  );
  expect((await render(wrapping("IPM.Note.SMIME.MultipartSigned", Buffer.from(signed)))).text).toBe("S signed words");
  const enveloped = Buffer.from("308006092a864886f70d010703a080", "hex");
  await expect(render(wrapping("IPM.Note.SMIME", enveloped))).rejects.toMatchObject({ code: "unsupported_input" });
});

test("the compiled executable reads a message too, though it imports the libraries differently", () => {
  const rtf = compressedRtf(String.raw`{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p>}Quarterly report}`);
  const path = write(outlookMessage({ subject: "S", rtf }));
  tool(BINARY, "convert", path, "--to", "csv");
  expect(readFileSync(path.replace(/msg$/, "csv"), "utf8")).toContain("Quarterly report");
});

test("refuses a message that is cut off", async () => {
  const whole = outlookMessage({ subject: "S", attachments: [{ fileName: "a.bin", data: Buffer.alloc(50_000, 1) }] });
  for (const length of [600, 2000, 20_000]) {
    await expect(render(whole.subarray(0, length))).rejects.toMatchObject({ code: "corrupt_input" });
  }
});

test("a message with any byte changed is shown, or refused with a cause", async () => {
  const whole = outlookMessage({
    subject: "S",
    body: "words",
    attachments: [{ fileName: "a", data: Buffer.alloc(5000) }],
  });
  const outcome = (bytes) =>
    render(bytes).then(
      () => "shown",
      ({ code }) => code,
    );
  const property = fc.asyncProperty(fc.integer({ min: 8, max: 3000 }), fc.nat(255), async (position, byte) => {
    const changed = Buffer.from(whole);
    changed[position] = byte;
    expect(["shown", "corrupt_input", "nothing_to_convert"]).toContain(await outcome(changed));
  });
  await fc.assert(property, { seed: 14, numRuns: 150, endOnFailure: true });
});
