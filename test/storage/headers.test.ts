import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { attachment, attachmentName, parseRange } from "../../src/storage/download-headers";

const seeded = { seed: 1, numRuns: 500 };
const small = fc.nat(40);

test("a range selects the bytes that RFC 9110 says", () => {
  const agrees = (header, size, wanted) => {
    const bytes = Array.from({ length: size }, (_, index) => index).filter(wanted);
    expect(parseRange(header, size)).toEqual(
      bytes.length ? { start: bytes[0], end: bytes.at(-1) + 1 } : "unsatisfiable",
    );
  };
  const property = fc.property(small, small, small, (size, first, more) => {
    agrees(`bytes=${first}-${first + more}`, size, (index) => index >= first && index <= first + more);
    agrees(`bytes=${first}-`, size, (index) => index >= first);
    agrees(`bytes=-${more}`, size, (index) => index >= size - more);
  });
  fc.assert(property, seeded);
});

test("no header gives a range outside the file", () => {
  const property = fc.property(fc.stringMatching(/^bytes=[0-9]{0,30}[-, ]{1,2}[0-9]{0,30}$/), small, (header, size) => {
    const range = parseRange(header, size);
    return typeof range === "string" || (range.start >= 0 && range.start < range.end && range.end <= size);
  });
  fc.assert(property, seeded);
  for (const header of [null, "", "bytes=-", "bytes=5-2", "lines=1-2", "bytes=1-2,4-5"]) {
    expect(parseRange(header, 10)).toBe("whole");
  }
});

test("any name gives one well-formed header", () => {
  const unit = fc.oneof(
    fc.nat(0xffff).map((code) => String.fromCharCode(code)),
    fc.constantFrom(..."\"\\/;%'\r\n\0.*\u037e\u202e", "\ud800", "😀"),
  );
  const property = fc.property(fc.string({ unit, maxLength: 400, size: "max" }), (name) => {
    const [, ascii, encoded] = /^attachment; filename="([ -~]*)"; filename\*=UTF-8''([\w.!~%-]+)$/.exec(
      attachment(name),
    );
    const decoded = decodeURIComponent(encoded);
    expect(ascii).not.toMatch(/["\\/;%]/);
    expect(decoded).not.toMatch(/[\p{Cc}/\\\u202e]/u);
    expect([...decoded].length).toBeLessThanOrEqual(255);
    expect(attachmentName(decoded)).toBe(decoded);
  });
  fc.assert(property, seeded);
});

test("a name stays recognisable", () => {
  expect(attachment("Café 1.pdf")).toBe(`attachment; filename="Cafe 1.pdf"; filename*=UTF-8''Caf%C3%A9%201.pdf`);
  expect(attachmentName(`${"ü".repeat(900)}.tar.gz`)).toEndWith("ü.tar.gz");
  expect(attachmentName("..")).toBe("download");
});
