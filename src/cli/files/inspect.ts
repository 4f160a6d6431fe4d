import { basename } from "node:path";
import type { Command } from "commander";
import PQueue from "p-queue";
import type { Runner } from "../../app/runner";
import type { FileFacts, Track } from "../../core/facts";
import { apiKey, type ServerFlags } from "./flags";
import { listInputs, screenInputs, type TypedInput, withoutRepeats } from "./inputs";
import { interruptibly } from "./interrupt";
import { openRunner } from "./jobs";
import { completed, failed, type Outcome, openReport } from "./report";

type Inspection = { outcome: Outcome; facts?: FileFacts & { mime_type: string } };

function describeTrack({ type, codec, language, width, height, channels, sample_rate }: Track): string {
  const details = [
    codec,
    width && `${width}x${height}`,
    channels && `${channels} ${channels === 1 ? "channel" : "channels"}`,
    sample_rate && `${sample_rate} Hz`,
    language,
  ];
  return `${type}: ${details.filter(Boolean).join(", ")}`;
}

/** A list gives a line for each item. */
function describeFact(value: FileFacts[keyof FileFacts]): string[] {
  if (Array.isArray(value)) return value.map((item) => (typeof item === "string" ? item : describeTrack(item)));
  if (typeof value === "boolean") return [value ? "yes" : "no"];
  return value === undefined ? [] : [String(value ?? "unknown")];
}

function readableLines({ outcome, facts }: Inspection): string[] {
  if (!facts) return [];
  const rows = Object.entries(facts).flatMap(([key, value]) =>
    describeFact(value).map((text, line) => `  ${(line === 0 ? key.replaceAll("_", " ") : "").padEnd(16)}  ${text}`),
  );
  return [...outcome.inputs, ...rows];
}

function jsonLines({ outcome: { inputs, status, error }, facts }: Inspection): string[] {
  return [JSON.stringify({ input: inputs[0], status, ...facts, error })];
}

async function inspectOne(runner: Runner, { path, mime }: TypedInput, signal: AbortSignal): Promise<Inspection> {
  try {
    signal.throwIfAborted();
    const { format, ...others } = await runner.readFacts({ path, name: basename(path), mime }, signal);
    return { outcome: completed([path], [], []), facts: { format, mime_type: mime, ...others } };
  } catch (error) {
    return { outcome: failed([path], error) };
  }
}

export async function inspect(paths: string[], flags: ServerFlags, command: Command): Promise<void> {
  if (flags.server) apiKey(command);
  const linesOf = flags.json ? jsonLines : readableLines;
  await interruptibly(async (signal) => {
    const { taken, refused } = await screenInputs(withoutRepeats(listInputs(paths)), { command, flags, signal });
    using report = openReport(taken.length + refused.length);
    for (const outcome of refused) report.outcome(outcome, linesOf({ outcome }));
    if (taken.length === 0) {
      if (!process.exitCode) report.note("Found no file to inspect.");
      process.exitCode = 1;
      return;
    }

    await using runner = await openRunner(command, flags, report, signal);
    const queue = new PQueue({ concurrency: runner.parallel });
    // The files are read side by side, and printed in order.
    for (const reading of taken.map((input) => queue.add(() => inspectOne(runner, input, signal)))) {
      const inspection = await reading;
      if (!signal.aborted) report.outcome(inspection.outcome, linesOf(inspection));
    }
  });
}
