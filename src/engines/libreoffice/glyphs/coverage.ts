import { lines } from "../../../system/lines";
import { findProgram } from "../../../system/platform";
import { startProcess } from "../../../system/process";

const CODE_POINTS = 0x110000;

/** A flag for each code point that some font can draw, or nothing where fontconfig's tools are not installed. */
export async function readCoverage(): Promise<Uint8Array | undefined> {
  const program = findProgram("fc-list");
  if (!program) return undefined;
  const env = { FONTCONFIG_FILE: process.env.FONTCONFIG_FILE ?? "", HOME: process.env.HOME ?? "" };
  const child = startProcess({ command: [program, "--format", "%{charset}\n"], env });
  const covered = new Uint8Array(CODE_POINTS);
  for await (const line of lines(child.stdout)) {
    for (const [, first = "", last = first] of line.matchAll(/([\da-f]+)(?:-([\da-f]+))?/g)) {
      covered.fill(1, Number.parseInt(first, 16), Number.parseInt(last, 16) + 1);
    }
  }
  return (await child.exited).code === 0 ? covered : undefined;
}
