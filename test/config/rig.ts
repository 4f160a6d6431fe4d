import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadConfig } from "../../src/config/load";
import { tempDir } from "../support/folders";

/** A folder that stands for a whole machine, so that no test finds the real /etc or the developer's own file. */
export function machine(files = {}) {
  const root = tempDir("config");
  const places = { cwd: join(root, "cwd"), systemFile: join(root, "etc/config.toml") };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return { root, load: (path = undefined, env = {}) => loadConfig(path, env, places) };
}

export const configOf = (toml, env = {}, files = {}) =>
  machine({ "cwd/convertd.toml": toml, ...files }).load(undefined, env).config;

/** The lines of the refusal, without its heading. Empty if the config is accepted. */
export function faultsOf(toml, env = {}, files = {}) {
  try {
    configOf(toml, env, files);
    return [];
  } catch (error) {
    if (error.code !== "misconfigured") throw error;
    return error.message.split("\n  ").slice(1);
  }
}
