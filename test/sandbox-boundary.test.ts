import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const src = join(import.meta.dir, "../src");

/** Libraries that decompress or parse a file's bytes, and those that write archives. */
const PARSING_LIBRARY = new RegExp(
  `^(${[
    "(node:)?zlib",
    "yauzl|fflate|archiver|tar-stream|seek-bzip|xz-decompress",
    "sax|saxes|saxes|markdown-it|temml|highlight.js|postcss|csv-parse|entities|chardet",
    "sharp|libheif-js|pdf-lib|file-type|@firecrawl",
  ].join("|")})(/|$)`,
);
const BUILT_IN_DECOMPRESSION = /\bBun\.(gunzip|inflate|zstdDecompress|Archive)\w*|\bDecompressionStream\b/g;

/** What the server and the commands may use in their own process, and why. */
const EXCEPTIONS = [
  // A backup is the operator's own file.
  { file: /^app\/backup\//, uses: /^(node:zlib|tar-stream)$/ },
  // A download of several results is written as a zip, and none of them is parsed.
  { file: /^http\//, uses: /^archiver$/ },
  // The doctor writes a zip of its own to convert.
  { file: /^app\/doctor\/sample-files\.ts$/, uses: /^fflate$/ },
  // It compares marks in a file's first bytes, and this file keeps from it whatever it would unpack.
  { file: /^inspect\/type\/library\.ts$/, uses: /^file-type$/ },
];

const transpiler = new Bun.Transpiler({ loader: "ts" });

/** Follows static and dynamic imports from a file, but not those of types, and lists each parser that it meets. */
function parsersReachedFrom(entry) {
  const found = [];
  const reached = new Set([entry]);
  for (const file of reached) {
    const code = transpiler.transformSync(readFileSync(join(src, file), "utf8"));
    for (const [uses] of code.matchAll(BUILT_IN_DECOMPRESSION)) found.push({ file, uses });
    for (const { path } of transpiler.scanImports(code)) {
      if (!path.startsWith(".")) {
        if (PARSING_LIBRARY.test(path)) found.push({ file, uses: path });
        continue;
      }
      const target = relative(src, Bun.resolveSync(path, dirname(join(src, file))));
      if (target.startsWith("readers/")) found.push({ file, uses: target });
      else if (target.endsWith(".ts") && !target.startsWith("../")) reached.add(target);
    }
  }
  return found;
}

const covers = (exception, { file, uses }) => exception.file.test(file) && exception.uses.test(uses);
const inServer = parsersReachedFrom("cli/program.ts");

test("the server and the commands load nothing that parses or decompresses a user's file", () => {
  const forbidden = inServer.filter((use) => !EXCEPTIONS.some((exception) => covers(exception, use)));
  expect(forbidden).toEqual([]);
});

test("every exception is still needed", () => {
  expect(EXCEPTIONS.filter((exception) => !inServer.some((use) => covers(exception, use)))).toEqual([]);
});

test("the search finds the parsers of a worker, behind a dynamic import", () => {
  const uses = parsersReachedFrom("main.ts").map(({ uses }) => uses);
  expect(uses).toEqual(expect.arrayContaining(["readers/zip.ts", "sax", "node:zlib"]));
});
