import { existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { PICTURE_PROGRAMS } from "../../catalog/operations/picture-programs";
import { ConvertdError } from "../../core/errors";
import { startInWorker } from "../../system/process";

// A worker runs other programs for the formats that sharp does not know. They share its sandbox and its limits.

export type Outcome = { succeeded: boolean; stdout: string; stderr: string };

const SIGXFSZ_EXIT = 128 + 25;

/** A path for a working file, which goes when the job ends. */
export function workingFile({ folder }: { folder: string }, name: string): string {
  return join(mkdtempSync(join(folder, "work-")), name);
}

/** Throws for a full disk or a limit. With `output`, a program has succeeded only if it wrote that file. */
export async function runProgram([name = "", ...args]: readonly string[], output?: string): Promise<Outcome> {
  const path = Bun.which(name);
  if (!path) {
    const wanted = PICTURE_PROGRAMS.find(({ programs }) => programs.includes(name))?.package ?? name;
    throw new ConvertdError("unsupported_input", `This picture needs the server to install: ${wanted}.`);
  }
  const env = { TMPDIR: process.env.TMPDIR ?? "/tmp" };
  const child = startInWorker({ command: [path, ...args], env });
  const stdout = await new Response(child.stdout).text();
  const { code, stderr } = await child.exited;
  // `explainFault` knows these two texts.
  if (/: No space left on device/.test(stderr)) throw new Error("No space left on device");
  if (code === SIGXFSZ_EXIT) throw new Error("File too large");
  const succeeded = code === 0 && (output === undefined || existsSync(output));
  if (
    !succeeded &&
    /bad_alloc|(not enough|insufficient|out of) memory|resources exhausted|exceeds limit/i.test(stderr)
  ) {
    throw new ConvertdError("limit_exceeded", `The image is too large for ${name} to convert.`);
  }
  return { succeeded, stdout, stderr };
}
