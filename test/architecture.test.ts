import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const src = join(import.meta.dir, "../src");

const ADAPTERS = ["system", "engines", "inspect", "store", "storage"];
const EVERYTHING = ["core", "catalog", ...ADAPTERS, "service", "worker", "http", "config", "app"];

/** What each part of src/ may import besides itself, types included. */
const MAY_IMPORT = {
  core: [],
  catalog: ["core"],
  system: ["core"],
  readers: ["core", "catalog"],
  engines: ["core", "catalog", "system", "readers"],
  inspect: ["core", "catalog", "system", "readers"],
  store: ["core"],
  storage: ["core"],
  service: ["core", "catalog"],
  worker: ["core", "catalog", "system"],
  config: ["core", "catalog", "system"],
  http: ["core", "catalog", "system", "service", "storage", "config"],
  app: EVERYTHING,
  cli: EVERYTHING,
  main: ["cli", "inspect", "engines"],
};

const LIBRARY_HOMES = [
  ["Elysia", /^(elysia|@elysiajs)(\/|$)/, "http"],
  ["Drizzle and the databases", /^(drizzle-orm|pg|pg-boss|better-sqlite3|bun:sqlite)(\/|$)/, "store"],
  ["the AWS SDK", /^@(aws-sdk|smithy)\//, "storage"],
  ["libheif", /^libheif-js(\/|$)/, "engines"],
];

const IMPORT = /(?:\bfrom |^import |\b(?:import|require)\(\s*)"([^"\s]+)"/gm;
const STARTS_PROCESS =
  /\bBun\.(spawn|\$)|"(node:)?(child_process|cluster)"|import \{[^}]*(\bspawn(Sync)?\b|\$)[^}]*\} from "bun"/;

const partOf = (path) => path.split(/[/.]/)[0];
const files = [...new Bun.Glob("**/*.ts").scanSync(src)]
  .filter((path) => !path.endsWith(".d.ts"))
  .map((path) => ({ path, text: readFileSync(join(src, path), "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, "") }));
const imports = files.flatMap(({ path, text }) => [...text.matchAll(IMPORT)].map(([, name]) => ({ path, name })));
const shown = ({ path, name }) => `${path} imports ${name}`;

test("every part of src/ has a rule", () => {
  expect(files.map(({ path }) => path).filter((path) => !(partOf(path) in MAY_IMPORT))).toEqual([]);
});

test("imports point only in the allowed directions", () => {
  const own = imports.filter(({ name }) => name.startsWith("."));
  const wrong = own.filter(({ path, name }) => {
    const target = join(dirname(path), name);
    if (/^\.\.\/(package\.json|embedded\/|node_modules\/)/.test(target)) return false;
    const part = partOf(target);
    return part !== partOf(path) && !MAY_IMPORT[partOf(path)]?.includes(part);
  });
  expect(own.length).toBeGreaterThan(files.length);
  expect(wrong.map(shown)).toEqual([]);
});

test.each(LIBRARY_HOMES)("%s: imported by one part only", (_, library, home) => {
  const users = imports.filter(({ name }) => library.test(name));
  expect(users).not.toBeEmpty();
  expect(users.filter(({ path }) => partOf(path) !== home).map(shown)).toEqual([]);
});

test("the catalog does no I/O", () => {
  const io = /^(node:)?(fs|net|http|https|dns|os)(\/|$)|^bun(:|$)/;
  expect(imports.filter(({ path, name }) => partOf(path) === "catalog" && io.test(name)).map(shown)).toEqual([]);
});

test("one file starts every process", () => {
  expect(files.filter(({ text }) => STARTS_PROCESS.test(text)).map(({ path }) => path)).toEqual(["system/process.ts"]);
});

const resolved = ({ path, name }) => {
  const base = join(dirname(path), name);
  return [`${base}.ts`, join(base, "index.ts")].find((candidate) => files.some((file) => file.path === candidate));
};
const ownImports = imports
  .filter(({ name }) => name.startsWith("."))
  .map((found) => ({ ...found, target: resolved(found) }))
  .filter(({ target }) => target);

test("no engine imports another", () => {
  const engineOf = (path) => /^engines\/([^/]+)/.exec(path)?.[1];
  const across = ownImports.filter(
    ({ path, target }) => engineOf(path) && engineOf(target) && engineOf(path) !== engineOf(target),
  );
  expect(across.map(shown)).toEqual([]);
});

test("no files import each other in a circle, even for types", () => {
  const importsOf = Map.groupBy(ownImports, ({ path }) => path);
  const finished = new Set();
  const circles = [];
  function visit(path, trail) {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" -> "));
    if (trail.includes(path) || finished.has(path)) return;
    for (const { target } of importsOf.get(path) ?? []) visit(target, [...trail, path]);
    finished.add(path);
  }
  for (const { path } of files) visit(path, []);
  expect(circles).toEqual([]);
});
