import type { Compressor } from "../../catalog/formats/record";
import { findProgram } from "../../system/platform";

export type ProgramId = "bsdtar" | "7zz" | Compressor;

/** The commands that can do each program's work, the best first. Debian 13 has 7z and no 7zz. */
const COMMANDS: Record<ProgramId, string[]> = {
  bsdtar: ["bsdtar"],
  "7zz": ["7zz", "7z"],
  gzip: ["pigz", "gzip"],
  bzip2: ["lbzip2", "bzip2"],
  xz: ["xz"],
  zstd: ["zstd"],
  compress: ["gzip", "pigz"],
};

const THREAD_FLAGS: Record<string, string> = { pigz: "-p", lbzip2: "-n" };

export function installedPrograms(): string[] {
  return Object.entries(COMMANDS).flatMap(([id, names]) => (names.some((name) => findProgram(name)) ? [id] : []));
}

/** The start of a command line. A compressor that can use several threads is told how many. */
export function commandFor(program: ProgramId, threads: number): string[] {
  const name = COMMANDS[program].find((candidate) => findProgram(candidate)) ?? program;
  const threadFlag = THREAD_FLAGS[name];
  return threadFlag ? [name, threadFlag, String(threads)] : [name];
}
