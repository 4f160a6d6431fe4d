import { writeSync } from "node:fs";
import { styleText } from "node:util";
import pino from "pino";
import type { Config } from "../config/schema";
import { errnoOf, messageOf } from "../core/errors";
import type { Log } from "../core/log";
import { printable } from "../core/spelling";

const COLOURS = { debug: "gray", info: "green", warn: "yellow", error: "red" } as const;

/** Libraries attach requests, credentials and query values to their errors, so only these few fields are logged. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const cause = error.cause instanceof Error ? messageOf(error.cause) : error.cause;
  const message = error.message.split("\nparams:")[0];
  return {
    type: error.name,
    code: errnoOf(error),
    message,
    cause,
    stack: error.stack?.match(/^ +at .*/gm)?.slice(0, 6),
  };
}

function asText(line: string): string {
  const { level, time, msg, ...fields }: { level: keyof typeof COLOURS; time: string; msg: string } = JSON.parse(line);
  const paint = (colour: (typeof COLOURS)[typeof level], text: string): string =>
    styleText(colour, text, { stream: process.stderr });
  const facts = Object.entries(fields).map(
    ([name, value]) => ` ${name}=${JSON.stringify(value).replace(/^"([\w./:-]+)"$/, "$1")}`,
  );
  return `${time.slice(11, 23)} ${paint(COLOURS[level], level.padEnd(5))} ${printable(msg)}${paint("gray", printable(facts.join("")))}\n`;
}

/** Writes to standard error. */
export function createLog({ log }: Config): Log {
  const isText = log.format === "auto" ? process.stderr.isTTY : log.format === "text";
  function write(line: string): void {
    try {
      writeSync(2, isText ? asText(line) : line);
    } catch {
      // A full disk or a closed pipe behind the log must not stop the service.
    }
  }
  return pino(
    {
      level: log.level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError },
    },
    { write },
  );
}
