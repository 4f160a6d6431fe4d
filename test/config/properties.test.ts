import { expect, test } from "bun:test";
import { Value } from "@sinclair/typebox/value";
import * as fc from "fast-check";
import { CONFIG_SCHEMA, parseListen } from "../../src/config/schema";
import { listSettings, variableFor } from "../../src/config/settings";
import { configOf, faultsOf } from "./rig";

const runs = { seed: 1, numRuns: 150 };
const settings = listSettings();
/** The keys that some values of a key cannot do without. */
const NEEDS = {
  "storage.driver": { "storage.s3.bucket": "b", "storage.s3.access_key": "a", "storage.s3.secret_key": "s" },
  "oidc.issuer": { "oidc.client_id": "c" },
  "console.passwords": { "oidc.issuer": "https://localhost", "oidc.client_id": "c" },
};

function validValue({ schema }) {
  if (schema.anyOf) return fc.constantFrom(...schema.anyOf.map((literal) => literal.const));
  if (schema.items?.anyOf) return fc.array(validValue({ schema: schema.items }), { minLength: 1, maxLength: 3 });
  if (schema.ranges) return fc.array(fc.oneof(fc.ipV4(), fc.ipV6()), { minLength: 1, maxLength: 3 });
  if (schema.type === "array") return fc.array(fc.domain(), { minLength: 1, maxLength: 3 });
  if (schema.type === "boolean") return fc.boolean();
  if (schema.type === "integer") return fc.integer({ min: schema.minimum, max: schema.maximum });
  if (schema.type === "number") return fc.double({ min: 1e-9, max: schema.maximum, noNaN: true });
  if (schema.addressForm)
    return fc
      .integer({ min: 1000, max: 65_535 })
      .map((port) => `${schema.addressForm === "url" ? "http://" : ""}localhost:${port}`);
  return schema.path ? fc.stringMatching(/^\/\w{1,9}$/) : fc.stringMatching(/^[!-~é]{1,20}$/);
}

test("every key can be set in the file, and overridden by its variable", () => {
  for (const setting of settings) {
    const { key } = setting;
    const read = (config) => key.split(".").reduce((table, part) => table[part], config);
    const needed = Object.entries(NEEDS[key] ?? {});
    const env = Object.fromEntries(needed.map(([other, value]) => [variableFor(other), value]));
    const property = fc.property(validValue(setting), validValue(setting), (inFile, inEnv) => {
      const toml = `${key} = ${JSON.stringify(inFile)}`;
      expect(read(configOf(toml, env))).toEqual(inFile);
      expect(read(configOf(toml, { ...env, [variableFor(key)]: String(inEnv) }))).toEqual(inEnv);
    });
    fc.assert(property, { ...runs, numRuns: 3 });
  }
});

test("any value gives a valid config, or an error that names its key", () => {
  const odd = fc.constantFrom("inf", "-nan", "1979-05-27", "07:32:00", "{ a = 1 }", "[[]]", "-0", "0x10", '""');
  const value = fc.oneof(
    odd,
    fc.oneof(fc.string(), fc.integer(), fc.boolean()).map((raw) => JSON.stringify(raw)),
  );
  const property = fc.property(fc.constantFrom(...settings), value, ({ key }, written) => {
    const faults = faultsOf(`${key} = ${written}`);
    if (faults.length > 0) expect(faults).toEqual([expect.stringContaining(`${key} `)]);
    else expect(Value.Check(CONFIG_SCHEMA, configOf(`${key} = ${written}`))).toBe(true);
  });
  fc.assert(property, runs);
});

test("a key or variable that lacks a letter names the real one", () => {
  // Two letters are too few for a guess.
  const guessable = settings.filter(({ name }) => name.length > 3);
  const property = fc.property(fc.constantFrom(...guessable), fc.nat(), ({ key, name }, place) => {
    const at = key.length - 1 - (place % name.length);
    const typo = key.slice(0, at) + key.slice(at + 1);
    expect(faultsOf(`${typo} = 1`, { [variableFor(typo)]: "1" })).toEqual([
      expect.stringContaining(`Did you mean ${key}?`),
      expect.stringContaining(`Did you mean ${variableFor(key)}?`),
    ]);
  });
  fc.assert(property, runs);
});

test("damage around a secret never crashes the loader or shows the secret", () => {
  const before = '[storage.s3]\nregion = "r"\nsecret_key = "';
  const after = '"\nbucket = "b"\n';
  const junk = fc.string({ unit: fc.constantFrom(..."\"'\\[]{}=#.,\n\r\0 é"), maxLength: 3 });
  const damaged = (text) =>
    fc
      .tuple(fc.nat(text.length), junk, fc.nat(2))
      .map(([at, added, cut]) => text.slice(0, at) + added + text.slice(at + cut));
  const property = fc.property(damaged(before), damaged(after), (head, tail) => {
    expect(faultsOf(`${head}Zq9hunter2${tail}`).join()).not.toContain("Zq9hunter2");
  });
  fc.assert(property, runs);
});

test("every address and port can be listened on", () => {
  const property = fc.property(fc.oneof(fc.ipV4(), fc.ipV6(), fc.domain()), fc.nat(65_535), (hostname, port) => {
    expect(parseListen(`${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`)).toEqual({ hostname, port });
  });
  fc.assert(property, runs);
});
