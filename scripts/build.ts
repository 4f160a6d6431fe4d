// Compiles the service, with everything in embedded/, into one executable: dist/convertd, or the path given.
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SQLITE_ADDON } from "../src/store/sqlite/addon";
import { buildConsole } from "./build-console";

const root = join(import.meta.dir, "..");
const outfile = resolve(process.argv[2] ?? join(root, "dist/convertd"));
const unfinished = `${outfile}.${process.pid}`;

process.chdir(root);
mkdirSync(dirname(outfile), { recursive: true });
await buildConsole(root);
await Bun.build({
  entrypoints: ["src/main.ts"],
  format: "esm",
  splitting: true,
  bytecode: true,
  minify: { syntax: true, whitespace: true },
  define: { "process.env.NODE_ENV": '"production"' },
  // Otherwise the executable would run a bunfig.toml preload, and read a .env, from its working directory.
  compile: { outfile: unfinished, assets: ["embedded", SQLITE_ADDON], autoloadDotenv: false, autoloadBunfig: false },
});
// A rename does not disturb a server that is still running from the old file.
renameSync(unfinished, outfile);
console.error(`Built ${outfile}`);
