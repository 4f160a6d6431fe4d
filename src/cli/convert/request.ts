import type { Command } from "commander";
import { type ConversionRequest, fullCatalog } from "../../catalog/catalog";
import { type FormatId, splitExtension } from "../../catalog/formats";
import { TARGETS } from "../../catalog/routes";
import { errnoOf, hasCode } from "../../core/errors";
import { quoted } from "../../core/spelling";
import { type ConvertFlags, wrongUsage } from "./command";

const MAX_VALUE_BYTES = 64 * 1024;

export type Wanted = Omit<ConversionRequest, "sourceMime"> & { target: FormatId };

function splitPair(command: Command, flag: string, pair: string): [string, string] {
  const at = pair.indexOf("=");
  // The text is not repeated, as it may be a password.
  return at > 0
    ? [pair.slice(0, at), pair.slice(at + 1)]
    : wrongUsage(command, `${flag} takes a key, "=" and a value.`);
}

/** Reads a pipe too, such as /dev/stdin. */
async function readValue(command: Command, key: string, path: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of (path === "/dev/stdin" ? Bun.stdin : Bun.file(path)).stream()) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MAX_VALUE_BYTES) break;
    }
  } catch (error) {
    wrongUsage(command, `The file for ${quoted(key)} cannot be read (${errnoOf(error)}).`);
  }
  if (bytes.length > MAX_VALUE_BYTES) wrongUsage(command, `The file for ${quoted(key)} is over 64 KB.`);
  return new TextDecoder().decode(bytes).replace(/\r?\n$/, "");
}

export async function readWanted(command: Command, flags: ConvertFlags): Promise<Wanted> {
  const target = splitExtension(`.${flags.to}`).format;
  if (!target || !TARGETS.includes(target)) {
    wrongUsage(command, `${quoted(flags.to)} is not a target. The targets are ${TARGETS.join(", ")}.`);
  }
  const pairs = (flags.set ?? []).map((pair) => splitPair(command, "--set", pair));
  for (const pair of flags.setFile ?? []) {
    const [key, path] = splitPair(command, "--set-file", pair);
    pairs.push([key, await readValue(command, key, path)]);
  }
  return { target, preset: flags.preset, options: Object.fromEntries(pairs), preserveMetadata: flags.preserveMetadata };
}

/** A preset or option that suits none of the inputs is wrong usage. One that suits some fails only the others. */
export function checkWanted(command: Command, wanted: Wanted, mimes: string[]): void {
  const catalog = fullCatalog();
  let fault: string | undefined;
  for (const sourceMime of new Set(mimes)) {
    try {
      catalog.accept({ ...wanted, sourceMime }, true);
      return;
    } catch (error) {
      if (hasCode(error, "unknown_preset", "unknown_option", "invalid_value", "not_applicable"))
        fault ??= error.message;
    }
  }
  if (fault) wrongUsage(command, fault);
}
