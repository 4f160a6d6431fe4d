import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fullCatalog } from "../../src/catalog/catalog";
import { parseMediaFeatures } from "../../src/catalog/options/web";
import {
  cookiesIn,
  faultInCookies,
  faultInHeaders,
  headersIn,
  parseStatuses,
} from "../../src/catalog/options/web-requests";
import { ConvertdError } from "../../src/core/errors";
import { addressIn } from "../../src/engines/chromium/worker/address";
import { asHeaderBytes } from "../../src/engines/chromium/worker/credentials";
import { templateParts } from "../../src/engines/markdown/worker/template-actions";

const SEEDED = { seed: 17, numRuns: 300 };
const catalog = fullCatalog();
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((list) => list.join(""));

function resultOf(read) {
  try {
    return read();
  } catch (error) {
    expect(error).toBeInstanceOf(ConvertdError);
    return undefined;
  }
}

test.each([
  ["text/plain", { op: "browse", width: 300 }, "width must be left out when to is pdf"],
  ["text/plain", { op: "browse", to: "png", paper: "a5" }, "paper must be left out when to is png"],
  ["text/html", { op: "browse" }, "browse does not take"],
  ["text/html", { op: "convert", to: "pdf", wait_until: "true" }, "unless javascript is set"],
  ["text/html", { op: "convert", to: "pdf", tagged: false, outline: true }, "made from the tags"],
  ["text/html", { op: "convert", to: "pdf", header: "a", header_file: "h.html" }, "header must be left out"],
  ["text/html", { op: "convert", to: "pdf", footer_file: "gone.html" }, "must name an asset"],
  ["message/rfc822", { op: "convert", to: "pdf", cookies: "[]" }, "cookies does not apply"],
])("%s with %j is refused", (mime, step, message) => {
  expect(() => catalog.acceptSteps([step], [{ name: "input", mime }], true, ["h.html"])).toThrow(message);
});

test("a template's actions are found, and all else stays as it is", () => {
  const html = textOf("<p>", "}", "}}", "{ ", "a", '"', "$&", "toHTML");
  const name = fc.string({ minLength: 1 }).filter((text) => !text.includes("}}"));
  const call = fc.constantFrom("{{ toHTML N }}", "{{toHTML N}}", "{{ N | toHTML }}", " \n{{- toHTML N -}} ");
  fc.assert(
    fc.property(html, name, call, html, (before, markdown, action, after) => {
      const filled = action.replace("N", () => JSON.stringify(markdown));
      const parts = templateParts(`${before}.${filled}.${after}`);
      expect(parts).toEqual([{ html: `${before}.` }, { markdown }, { html: `.${after}` }]);
    }),
    SEEDED,
  );
  const noise = textOf("{{", "}}", "- ", " -", "toHTML ", '"', "`", "\\", "a", "/*", "*/");
  fc.assert(
    fc.property(noise, (text) => void resultOf(() => templateParts(text))),
    SEEDED,
  );
  expect(() => templateParts("{{ .Title }}")).toThrow("{{ .Title }}");
});

test("an address is http or https, and holds no login", () => {
  const noise = textOf(
    "http://",
    "https://",
    "ftp://",
    "a.invalid",
    "u:p@",
    "/",
    "\n",
    " ",
    "[InternetShortcut]\nURL=",
  );
  fc.assert(
    fc.property(noise, (text) => {
      const url = resultOf(() => addressIn(text));
      if (url) expect(`${url.protocol}${url.username}${url.password}`).toMatch(/^https?:$/);
    }),
    SEEDED,
  );
  expect(addressIn(" https://a.invalid/b?c#d\r\n").href).toBe("https://a.invalid/b?c#d");
  expect(() => addressIn("https://a.invalid/\nhttps://b.invalid/")).toThrow("one address");
});

test("no accepted header or cookie can start another, and a refusal repeats no value", () => {
  const word = textOf("s3cret", "a", "-", ";", "=", ":", " ", "\r", "\n", "\0", "é", "€");
  const value = fc.oneof({ weight: 5, arbitrary: word }, fc.jsonValue({ maxDepth: 1 }));
  fc.assert(
    fc.property(fc.oneof(fc.constant("name"), value), value, (name, given) => {
      const headers = JSON.stringify([{ name, value: given }]);
      const cookies = JSON.stringify([{ name, value: given, domain: "a.invalid" }]);
      expect(`${faultInHeaders(headers)} ${faultInCookies(cookies)}`).not.toContain("s3cret");
      for (const header of faultInHeaders(headers) ? [] : headersIn(headers)) {
        const bytes = asHeaderBytes(header.value);
        expect(new Headers([[header.name, bytes]]).get(header.name)).toBe(bytes.replace(/^[ \t]+|[ \t]+$/g, ""));
      }
      for (const cookie of faultInCookies(cookies) ? [] : cookiesIn(cookies)) {
        expect(cookie.name + cookie.value).not.toMatch(/[;\r\n]/);
      }
    }),
    SEEDED,
  );
});

test("lists of statuses and of media features are read back as written", () => {
  const status = fc.integer({ min: 100, max: 599 });
  fc.assert(
    fc.property(fc.array(fc.tuple(status, status), { minLength: 1, maxLength: 3 }), (pairs) => {
      const spans = pairs.map(([first, last]) => ({ first, last }));
      const isRising = spans.every(({ first, last }) => first <= last);
      expect(parseStatuses(pairs.map((pair) => pair.join("-")).join(", "))).toEqual(isRising ? spans : undefined);
    }),
    SEEDED,
  );
  const word = fc.stringMatching(/^[a-z-]{1,20}$/);
  fc.assert(
    fc.property(fc.array(fc.record({ name: word, value: word }), { minLength: 1 }), (features) => {
      expect(parseMediaFeatures(features.map(({ name, value }) => `${name}: ${value}`).join())).toEqual(features);
    }),
    SEEDED,
  );
  expect([parseStatuses("4xx"), parseStatuses(""), parseMediaFeatures("dark")]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
