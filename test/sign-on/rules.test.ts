import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { foldName, isAccountName } from "../../src/core/account-names";
import { groupsIn, namesFor, standingOf } from "../../src/service/claims";
import { configOf, faultsOf } from "../config/rig";

const runs = { seed: 1, numRuns: 300 };
const { oidc } = configOf("");

test("groups come as a list, as one name or as keys, under a plain, dotted or nested claim", () => {
  const read = (groups_claim, claims) => groupsIn({ ...oidc, groups_claim }, claims);
  expect(read("groups", { groups: ["a", 7, null, {}] })).toEqual(["a", "7"]);
  expect(read("groups", { groups: "Domain Admins" })).toEqual(["Domain Admins"]);
  expect(read("roles", { roles: { ops: { org: "x" } } })).toEqual(["ops"]);
  expect(read("https://example.org/groups", { "https://example.org/groups": ["a"] })).toEqual(["a"]);
  expect(read("access.my.app.roles", { access: { "my.app": { roles: ["a"] } } })).toEqual(["a"]);
  expect(read("constructor", {})).toEqual([]);
});

test("the tier and the admin flag are left alone unless the config maps groups to them", () => {
  expect(standingOf(oidc, ["a"])).toEqual({});
  expect(standingOf({ ...oidc, admin_groups: ["ops"] }, ["a"])).toEqual({ admin: false });
  expect(standingOf({ ...oidc, max_groups: ["video"], default_tier: "pro" }, ["a"])).toEqual({ tier: "pro" });
});

test("any claims give valid names, and a list of groups", () => {
  const value = fc.oneof(fc.jsonValue(), fc.string({ unit: "binary", maxLength: 200, size: "max" }));
  const claims = fc.record({ preferred_username: value, email: value, groups: value }, { requiredKeys: [] });
  const property = fc.property(claims, fc.string(), (given, subject) => {
    expect(namesFor(oidc, given, subject).filter((name) => !isAccountName(name))).toEqual([]);
    for (const group of groupsIn(oidc, given)) expect(group).toBeString();
  });
  fc.assert(property, runs);
  expect(namesFor(oidc, { preferred_username: " Zoë O'Neil " }, "1")[0]).toBe("Zoë-O-Neil");
});

test("a name folds alike in any case and with its accents apart", () => {
  const property = fc.property(fc.stringMatching(/^[a-zA-Zß-öø-ÿα-ωа-яẞ]{1,12}$/), (name) => {
    const spellings = [name.toUpperCase(), name.toLowerCase(), name.normalize("NFD")];
    for (const spelling of spellings) expect(foldName(spelling)).toBe(foldName(name));
  });
  fc.assert(property, runs);
  expect(foldName("zoë")).not.toBe(foldName("zoe"));
});

test("the config refuses what could never sign anyone in, and keeps the spaces in a group's name", () => {
  expect(faultsOf("console.passwords = false")).toEqual([expect.stringContaining("oidc.issuer")]);
  expect(faultsOf('oidc.issuer = "http://id.example.org/.well-known/openid-configuration"')).toEqual([
    expect.stringContaining("https://"),
    expect.stringContaining("must end before"),
    expect.stringContaining("oidc.client_id"),
  ]);
  const env = { CONVERTD_OIDC_ADMIN_GROUPS: "Domain Admins, ops" };
  expect(configOf("", env).oidc.admin_groups).toEqual(["Domain Admins", "ops"]);
});
