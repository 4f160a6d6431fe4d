import { basename, dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import type { TaskFile } from "../../app/runner";
import { type ConversionRequest, fullCatalog } from "../../catalog/catalog";
import { type FormatId, formatOfMime, isOfKind, outputName, splitExtension } from "../../catalog/formats";
import { explainContent, splitArchiveHint } from "../../catalog/formats/unconvertible";
import { routesFrom, TARGETS } from "../../catalog/routes";
import { ConvertdError, hasCode } from "../../core/errors";
import type { Step } from "../../core/records";
import { quoted } from "../../core/spelling";
import { wrongUsage } from "../usage";
import { withAssets } from "./assets";
import type { ConvertFlags } from "./flags";
import {
  type Input,
  identity,
  isFolder,
  listInputs,
  screenInputs,
  statOf,
  type TypedInput,
  withoutRepeats,
} from "./inputs";
import { interruptibly } from "./interrupt";
import { checkJobFlags, type Job, runBatch } from "./jobs";
import { outputClash } from "./publish";
import { conversionJson, failed, note, type Outcome, skipped } from "./report";
import { readOptions, readPasswords } from "./request";

// A conversion has one result with a known name, so `convert` decides every output before anything is written.

type Conversion = { input: TypedInput; request: ConversionRequest; output: string };

export function readTarget(command: Command, to: string): FormatId {
  const target = splitExtension(`.${to}`).format;
  if (target && TARGETS.includes(target)) return target;
  return wrongUsage(command, `${quoted(to)} is not a target. The targets are ${TARGETS.join(", ")}.`);
}

function namesOneFile(paths: string[], output: string): boolean {
  return paths.length === 1 && !output.endsWith("/") && ![...paths, output].some(isFolder);
}

/** Whoever gives several inputs and `-o all.pdf` probably wants one file, which `convert` does not make. */
function noteFolderNamedLikeFile(output: string): void {
  const { format } = splitExtension(output);
  if (!format) return;
  const other = isOfKind(format, "archive") ? 'archive, use "convertd pack"' : 'PDF, use "convertd merge"';
  note(`${output} is taken as a folder, with a file for each input. To make one ${other}.`);
}

function requireRoute({ path, mime, folder }: TypedInput, target: FormatId, output: string): void {
  const targets = routesFrom(formatOfMime(mime)).map((route) => route.target);
  if (!targets.includes(target)) {
    const others = targets.length > 0 && folder === undefined ? ` Its targets are ${targets.join(", ")}.` : "";
    const message =
      explainContent(mime, path) ?? `${mime} cannot be converted to ${target}.${others}${splitArchiveHint(path)}`;
    throw new ConvertdError("unsupported_target", message);
  }
  if (folder !== undefined && identity(path) === identity(output)) {
    throw new ConvertdError("unsupported_target", `It is already named .${target}.`);
  }
}

/** Of two inputs with one output, the first is converted and the second fails. */
function withoutClashes(all: Conversion[], refused: Outcome[]): { conversions: Conversion[]; clashes: Outcome[] } {
  const failures = refused.filter(({ status }) => status === "failed").flatMap(({ inputs }) => inputs);
  const inputs = new Set([...all.map(({ input }) => input.path), ...failures].map(identity));
  const owners = new Map<string, string>();
  const conversions: Conversion[] = [];
  const clashes: Outcome[] = [];
  for (const conversion of all) {
    const { input, output } = conversion;
    const key = identity(output);
    if (inputs.has(key) || owners.has(key)) {
      clashes.push(failed([input.path], outputClash(output, owners.get(key))));
    } else {
      owners.set(key, input.path);
      conversions.push(conversion);
    }
  }
  return { conversions, clashes };
}

/** A preset or option that suits none of the inputs is wrong usage. One that suits some fails only the others. */
function requireSomeAccepted(command: Command, conversions: Conversion[]): void {
  const catalog = fullCatalog();
  let fault: string | undefined;
  for (const { request } of conversions) {
    try {
      catalog.accept(request, true);
      return;
    } catch (error) {
      const isUsage = hasCode(error, "unknown_preset", "unknown_option", "invalid_value", "not_applicable");
      if (isUsage) fault ??= error.message;
    }
  }
  if (fault) wrongUsage(command, fault);
}

/** An output appears only when it is whole, so one that exists needs no second look. */
function withoutExisting(all: Conversion[]): { wanted: Conversion[]; existing: Outcome[] } {
  const { done = [], wanted = [] } = Object.groupBy(all, ({ output }) =>
    statOf(output)?.isFile() ? "done" : "wanted",
  );
  return {
    wanted,
    existing: done.map(({ input, output }) => skipped(input.path, `${output} exists.`, "already_exists")),
  };
}

function jobOf({ input, request, output }: Conversion, assets: TaskFile[]): Job {
  const file = { path: input.path, name: basename(input.path), mime: input.mime };
  return { task: { kind: "conversion", inputs: [file], assets, request }, destination: { file: output } };
}

export async function convert(paths: string[], flags: ConvertFlags, command: Command): Promise<void> {
  const { output, preset, preserveMetadata } = flags;
  const outputFile = output !== undefined && namesOneFile(paths, output) ? output : undefined;
  checkJobFlags(command, flags, outputFile !== undefined);
  const target = readTarget(command, flags.to);
  const given = await readOptions(command, flags);
  const inputs = withoutRepeats(listInputs(paths, { output }));
  const passwords = await readPasswords(command, flags, inputs);

  function outputOf({ path, relative }: Input): string {
    const folder = output === undefined ? dirname(path) : join(output, dirname(relative));
    return outputFile ?? join(folder, outputName(basename(path), target));
  }

  function conversionOf(input: TypedInput, options: ConversionRequest["options"]): Conversion {
    const password = passwords.get(resolve(input.path));
    const own = password === undefined ? options : { ...options, input_password: password };
    const request = { sourceMime: input.mime, target, preset, options: own, preserveMetadata };
    return { input, request, output: outputOf(input) };
  }

  await interruptibly(async (signal) => {
    const check = (input: TypedInput): void => requireRoute(input, target, outputOf(input));
    const { taken, refused } = await screenInputs(inputs, { command, flags, signal, check });
    const { steps, assets } = await withAssets([{ ...given, op: "convert" } as Step], [], output, {
      command,
      flags,
      signal,
    });
    // An option that names a file now has that asset's name.
    const options = { ...given, ...Object.fromEntries(Object.entries(steps[0] ?? {}).filter(([key]) => key !== "op")) };
    const { conversions, clashes } = withoutClashes(
      taken.map((input) => conversionOf(input, options)),
      refused,
    );
    requireSomeAccepted(command, conversions);
    if (output !== undefined && !outputFile && conversions.length > 0) noteFolderNamedLikeFile(output);
    const { wanted, existing } = flags.skipExisting
      ? withoutExisting(conversions)
      : { wanted: conversions, existing: [] };
    const batch = {
      jobs: wanted.map((conversion) => jobOf(conversion, assets)),
      refused: [...refused, ...clashes, ...existing],
      mayBeEmpty: existing.length > 0,
      purpose: `to convert to ${target}`,
      toJson: conversionJson,
    };
    await runBatch(batch, flags, command, signal);
  });
}
