import { resolve } from "node:path";
import type { Command } from "commander";
import { parseOption } from "../../catalog/options/accept";
import { INPUT_PASSWORD } from "../../catalog/options/passwords";
import { errnoOf, messageOf } from "../../core/errors";
import { quoted } from "../../core/spelling";
import { wrongUsage } from "../usage";
import type { JobFlags } from "./flags";

// Reads the flags that hold options, passwords and steps. No message repeats a value, which may be a password.

const MAX_FILE_BYTES = 64 * 1024;

function splitPair(command: Command, flag: string, pair: string): { key: string; value: string } {
  const at = pair.indexOf("=");
  if (at <= 0) wrongUsage(command, `${flag} takes a key, "=" and a value.`);
  return { key: pair.slice(0, at), value: pair.slice(at + 1) };
}

/** Reads a pipe too, such as /dev/stdin. A final line break is dropped. */
async function readText(command: Command, subject: string, path: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of (path === "/dev/stdin" ? Bun.stdin : Bun.file(path)).stream()) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MAX_FILE_BYTES) break;
    }
  } catch (error) {
    wrongUsage(command, `The file for ${subject} cannot be read (${errnoOf(error)}).`);
  }
  if (bytes.length > MAX_FILE_BYTES) wrongUsage(command, `The file for ${subject} is over 64 KB.`);
  return new TextDecoder().decode(bytes).replace(/\r?\n$/, "");
}

/** The values of --set and --set-file. */
export async function readOptions(
  command: Command,
  flags: Pick<JobFlags, "set" | "setFile">,
): Promise<Record<string, string>> {
  const options = new Map<string, string>();
  for (const pair of flags.set ?? []) {
    const { key, value } = splitPair(command, "--set", pair);
    options.set(key, value);
  }
  for (const pair of flags.setFile ?? []) {
    const { key, value: path } = splitPair(command, "--set-file", pair);
    options.set(key, await readText(command, quoted(key), path));
  }
  return Object.fromEntries(options);
}

export function checkedPassword(command: Command, password: string): string {
  try {
    return String(parseOption(INPUT_PASSWORD, password));
  } catch (error) {
    return wrongUsage(command, messageOf(error));
  }
}

/** The values of --password-file, by each input's absolute path. */
export async function readPasswords(
  command: Command,
  flags: JobFlags,
  inputs: readonly { path: string }[],
): Promise<Map<string, string>> {
  const known = new Set(inputs.map(({ path }) => resolve(path)));
  const passwords = new Map<string, string>();
  for (const pair of flags.passwordFile ?? []) {
    // Either path may hold a "=" of its own.
    const at = [...pair.matchAll(/=/g)].find(({ index }) => known.has(resolve(pair.slice(0, index))))?.index;
    if (at === undefined) wrongUsage(command, '--password-file takes the path of an input, "=" and a file.');
    const input = pair.slice(0, at);
    const password = await readText(command, `the password of ${quoted(input)}`, pair.slice(at + 1));
    passwords.set(resolve(input), checkedPassword(command, password));
  }
  return passwords;
}

/** The value of --steps: JSON, or the path of a file of JSON. The catalog checks what the steps say. */
export async function readSteps(command: Command, given: string): Promise<Record<string, unknown>[]> {
  const isJson = /^\s*(\{|\[\s*[{\]"])/.test(given);
  const text = isJson ? given : await readText(command, "--steps", given);
  let steps: unknown;
  try {
    steps = JSON.parse(text);
  } catch {
    steps = undefined;
  }
  if (Array.isArray(steps) && steps.every((step) => typeof step === "object" && step !== null)) return steps;
  return wrongUsage(command, '--steps must be a JSON list of objects, such as [{"op": "merge"}].');
}
