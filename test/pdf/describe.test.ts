import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseOption } from "../../src/catalog/options/accept";
import { BOOKMARK_LIST } from "../../src/catalog/options/bookmarks";
import { ATTACHMENT_DETAILS, PROPERTIES } from "../../src/catalog/options/pdf-properties";
import { asExifDate, asInfoDate, asXmpDate, readDate } from "../../src/catalog/pdf-dates";
import { ConvertdError } from "../../src/core/errors";
import { bookmarksOf } from "../../src/engines/pdf/describe/worker/bookmarks";
import { xmpTags } from "../../src/engines/pdf/describe/worker/xmp-tags";
import { readObjects } from "../../src/engines/pdf/worker/objects";
import { readXmp } from "../../src/engines/pdf/worker/xmp";

const SEEDED = { seed: 17, numRuns: 200 };

test("a date is the same in each of its three spellings", () => {
  const instant = fc.date({ min: new Date("1000-01-01"), max: new Date("9999-01-01"), noInvalidDate: true });
  const property = fc.property(instant, fc.constantFrom("Z", "+05:30", "-04:00"), (when, zone) => {
    const text = when.toISOString().slice(0, 19) + zone;
    const date = readDate(text);
    expect(asXmpDate(date)).toBe(text);
    expect([readDate(asInfoDate(date)), readDate(asExifDate(date))]).toEqual([date, date]);
  });
  fc.assert(property, SEEDED);
  expect(["2023-02-29", "2024-13", "soon", "2024-01-01T25:00"].map(readDate)).toEqual(Array(4).fill(undefined));
});

test("an option in JSON is taken or refused by name, whatever it holds", () => {
  const key = fc.constantFrom("title", "page", "children", "ModDate", "relationship", "mime_type", "__proto__");
  const property = fc.property(fc.anything({ key, maxDepth: 3 }), (value) => {
    for (const spec of [BOOKMARK_LIST, PROPERTIES, ATTACHMENT_DETAILS]) {
      let text: unknown;
      try {
        text = parseOption(spec, value);
      } catch (error) {
        expect(error instanceof ConvertdError && error.details.field).toBe(spec.key);
        continue;
      }
      expect(parseOption(spec, text)).toBe(text);
    }
  });
  fc.assert(property, SEEDED);
});

test("however bookmarks are linked, each is read once at most", () => {
  const link = fc.integer({ min: 2, max: 9 }).map((id) => `${id} 0 R`);
  const items = fc.array(fc.record({ "/First": link, "/Next": link, "/Dest": link }), { maxLength: 7 });
  const count = (list) => list.reduce((sum, { children }) => sum + 1 + count(children), 0);
  const property = fc.property(items, (all) => {
    const entries = Object.fromEntries(all.map((value, at) => [`obj:${at + 2} 0 R`, { value }]));
    const trailer = { value: { "/Root": { "/Outlines": { "/First": "2 0 R" } } } };
    const json = JSON.stringify({ pages: [], qpdf: [{ maxobjectid: 9 }, { ...entries, trailer }] });
    const found = count(bookmarksOf(readObjects(Buffer.from(json))));
    expect(found).toBeLessThanOrEqual(all.length);
    expect(found > 0).toBe(all.length > 0);
  });
  fc.assert(property, SEEDED);
});

test("XMP's structures, lists and translations get ExifTool's flat names", () => {
  const xmp = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description xmlns:a="urn:a">
    <a:title><rdf:Alt><rdf:li xml:lang="x-default">Size</rdf:li><rdf:li xml:lang="de">Größe</rdf:li></rdf:Alt></a:title>
    <a:History><rdf:Seq><rdf:li a:action="made" a:when="2024-03-05T09:15:00Z"/>
      <rdf:li rdf:parseType="Resource"><a:action>saved</a:action></rdf:li></rdf:Seq></a:History>
    </rdf:Description></rdf:RDF>`;
  expect(Object.fromEntries(xmpTags(readXmp(xmp)))).toEqual({
    Title: ["Size"],
    "Title-de": ["Größe"],
    HistoryAction: ["made", "saved"],
    HistoryWhen: ["2024:03:05 09:15:00Z"],
  });
});
