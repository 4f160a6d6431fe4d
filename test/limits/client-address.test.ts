import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { checkValue, listSettings } from "../../src/config/settings";
import { clientFinder, parseRange } from "../../src/core/client-address";

const SEEDED = { seed: 18, numRuns: 300 };

test.each([
  ["203.0.113.9", "198.51.100.1", "203.0.113.9"],
  ["10.0.0.1", null, "10.0.0.1"],
  ["10.0.0.1", "1.1.1.1, 198.51.100.1,10.2.2.2", "198.51.100.1"],
  ["::ffff:10.0.0.1", "198.51.100.1:4711", "198.51.100.1"],
  ["fd00::1", "[2001:DB8:0::1]:4711, ::ffff:a00:2", "2001:db8::1"],
  ["fd00::1%eth0", "10.0.0.3, 10.0.0.2", "10.0.0.3"],
  ["10.0.0.1", "198.51.100.1, unknown, 10.0.0.2", "10.0.0.2"],
  ["192.0.2.7", "198.51.100.1", "198.51.100.1"],
  ["", "198.51.100.1", ""],
])("from %s with the header %s, the client is %s", (peer, header, client) => {
  expect(clientFinder(["10.0.0.0/8", "fd00::/8", "::ffff:192.0.2.0/120"])(peer, header)).toBe(client);
});

test("all of IPv6 takes in no IPv4 address", () => {
  expect(clientFinder(["::/0"])("::ffff:10.0.0.1", "198.51.100.1")).toBe("10.0.0.1");
});

test("the config refuses what is no address or range", () => {
  const { schema } = listSettings().find(({ key }) => key === "server.trusted_proxies");
  expect(checkValue(schema, "10.0.0.0/8, ::1")).toEqual({ value: ["10.0.0.0/8", "::1"] });
  for (const wrong of ["proxy.example.org", "10.0.0.0/33", "10.0.0.0/", "::/129", "10.0.0", "10.0.0.1:80", "", 5]) {
    expect(checkValue(schema, [wrong]).fault).toContain("IP addresses and ranges");
  }
});

const writeV4 = (value) => [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join(".");
const writeV6 = (value) => value.toString(16).padStart(32, "0").match(/.{4}/g).join(":");

test.each([
  [32, writeV4, 0n],
  [128, writeV6, 1n << 100n],
])("a range of %d bits holds exactly the addresses that share its prefix", (bits, write, min) => {
  const anyAddress = fc.bigInt({ min, max: (1n << BigInt(bits)) - 1n });
  const check = (base, prefix, flipped) => {
    const peer = base ^ (1n << BigInt(bits - 1 - flipped));
    fc.pre(peer >= min);
    const client = clientFinder([`${write(base)}/${prefix}`])(write(peer), "198.51.100.1");
    expect(client === "198.51.100.1").toBe(flipped >= prefix);
  };
  fc.assert(fc.property(anyAddress, fc.nat(bits), fc.nat(bits - 1), check), SEEDED);
});

test("nothing that a client writes to the left of its own address counts, and no text throws", () => {
  const pieces = fc.oneof(fc.ipV4(), fc.ipV6(), fc.string(), fc.constantFrom(...",[]:%/ ", "::", "10.0.0.1"));
  const text = fc.array(pieces, { maxLength: 6 }).map((parts) => parts.join(""));
  const find = clientFinder(["10.0.0.0/8"]);
  const check = (forged, proxies) => {
    expect(find("10.0.0.1", [forged, "198.51.100.1", ...Array(proxies).fill("10.9.9.9")].join(", "))).toBe(
      "198.51.100.1",
    );
    expect(find("203.0.113.9", forged)).toBe("203.0.113.9");
    expect(parseRange(find("10.0.0.1", forged))).toBeDefined();
    clientFinder([forged]);
  };
  fc.assert(fc.property(text, fc.nat(3), check), { ...SEEDED, numRuns: 2000 });
});
