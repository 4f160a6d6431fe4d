import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fullCatalog } from "../../src/catalog/catalog";
import { FORMATS, outputName } from "../../src/catalog/formats";
import { parseOption } from "../../src/catalog/options/accept";
import { trace } from "../../src/catalog/plan";
import { ROUTES } from "../../src/catalog/routes";
import { plansOf } from "../../src/catalog/routes/choose-plan";
import { takeTokens } from "../../src/core/rates";

const SPECS = [...new Set(ROUTES.flatMap((route) => route.options))];

test("each pair has one route, each type one format, and every plan reads its route's options", () => {
  const catalog = fullCatalog();
  const pairs = ROUTES.map(({ source, target }) => `${source} ${target}`);
  const mimes = Object.values(FORMATS).map(({ mime }) => mime);
  for (const list of [pairs, mimes]) expect(list).toEqual([...new Set(list)]);
  for (const route of ROUTES) {
    // An option or a preset's parameter that no stage declares would be dropped without a word.
    const read = plansOf(route)
      .flat()
      .flatMap(({ operation, onlyWith = {} }) => [
        ...operation.options.map(({ key }) => key),
        ...Object.keys(onlyWith),
      ]);
    const given = [
      ...route.options.map(({ key }) => key),
      ...route.presets.flatMap(({ params }) => Object.keys(params)),
    ];
    expect(given.filter((key) => key !== "input_password" && !read.includes(key))).toEqual([]);
    const request = { sourceMime: FORMATS[route.source].mime, target: route.target };
    expect(trace(catalog.accept(request, true).plan, route.source).output).toBe(route.target);
  }
});

test("any value is either refused as invalid_value, or accepted alike in its text spelling", () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.integer({ min: -5, max: 400 }),
    fc.constantFrom("", " ", "0x10", "1e2", "TRUE"),
  );
  const holds = (spec, given) => {
    let parsed;
    try {
      parsed = parseOption(spec, given);
    } catch (error) {
      return expect(error.code).toBe("invalid_value");
    }
    const isName = spec.orName && typeof parsed === "string";
    if ("min" in spec && !isName) expect(parsed >= spec.min && parsed <= spec.max).toBe(true);
    if (!`${parsed}`.includes("e-")) expect(parseOption(spec, `${parsed}`)).toBe(parsed);
  };
  fc.assert(fc.property(fc.constantFrom(...SPECS), value, holds), { seed: 1, numRuns: 3000 });
});

test.each([
  ["IMG_1.HEIC", "jpg", "IMG_1.jpg"],
  ["backup.tar.gz", "zip", "backup.zip"],
  ["server.log.gz", "tar.gz", "server.log.tar.gz"],
  ["report v1.2", "pdf", "report v1.2.pdf"],
  ["C:\\me\\a.png", "ico", "a.ico"],
  [".png", "jpg", "converted.jpg"],
])("%s as %s is named %s", (name, target, expected) => expect(outputName(name, target)).toBe(expected));

test("a bucket never lets through more than its rate and one burst, and its Retry-After is enough", () => {
  const calls = fc.array(fc.tuple(fc.nat(30_000), fc.integer({ min: 1, max: 20 })), { maxLength: 60 });
  const holds = (perMinute, calls) => {
    let [bucket, now, spent] = [undefined, 0, 0];
    for (const [pause, cost] of calls) {
      now += pause;
      const taken = takeTokens(bucket, perMinute, cost, now);
      if (taken.bucket) [bucket, spent] = [taken.bucket, spent + cost];
      else expect(takeTokens(bucket, perMinute, cost, now + taken.retryAfterSeconds * 1000)).toHaveProperty("bucket");
      expect(spent).toBeLessThanOrEqual((now / 60_000) * perMinute + Math.max(perMinute, 20) + 1e-6);
    }
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: 60 }), calls, holds), { seed: 1 });
});
