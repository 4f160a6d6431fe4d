import {
  accessSync,
  constants,
  existsSync,
  mkdtempSync,
  readdirSync,
  statfsSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Config } from "../../config/schema";
import { errnoOf } from "../../core/errors";
import { HOUR_MS, MB } from "../../core/units";
import { removeTree } from "../../system/scratch";
import { type Finding, fault, ok, warning } from "./finding";

/** The doctor's own folder. There is none if the data directory cannot be written to. */
export type Workspace = AsyncDisposable & { folder?: string; findings: Finding[] };

const CHECK = "data_dir";
const PREFIX = ".convertd-doctor-";
const LEAST_FREE_MB = 100;
/** The upload, the engine's working copy and the result. */
const COPIES_PER_JOB = 3;

export function largestUploadMb({ tiers }: Config): number {
  return Math.max(...Object.values(tiers).map((tier) => tier.max_file_mb));
}

/** The owner of the data directory, if that is not who runs this. */
function otherOwner({ data_dir }: Config): number | undefined {
  const owner = existsSync(data_dir) ? statSync(data_dir).uid : undefined;
  return owner === process.getuid?.() ? undefined : owner;
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function checkSpace(config: Config, folder: string): Finding {
  const { bavail, bsize } = statfsSync(folder);
  const freeMb = Math.floor((bavail * bsize) / MB);
  const wantedMb = Math.max(LEAST_FREE_MB, COPIES_PER_JOB * largestUploadMb(config));
  if (freeMb >= wantedMb) return ok("disk", `${freeMb} MB are free.`);
  const message = `Only ${freeMb} MB are free, and converting the largest upload can take ${wantedMb} MB.`;
  const fix = "Free some space, move data_dir to a larger disk, or lower the tiers' retention_hours or max_file_mb.";
  return (freeMb < LEAST_FREE_MB ? fault : warning)("disk", message, fix);
}

/** The kernel denies the right to execute on a noexec mount, whatever the file's mode. */
function allowsPrograms(folder: string): boolean {
  const path = join(folder, "program");
  writeFileSync(path, "", { mode: 0o700 });
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function checkDirectory(config: Config, folder: string): Finding {
  const { data_dir: path } = config;
  if (!allowsPrograms(folder)) {
    const message = `${path} is on a file system mounted noexec, where image workers cannot load their library.`;
    return fault(CHECK, message, "Mount it without noexec, or move data_dir.");
  }
  if (!existsSync(path)) {
    const fix = 'Run "convertd serve" once, or name the server\'s config with --config.';
    return warning(CHECK, `${path} does not exist yet.`, fix);
  }
  const owner = otherOwner(config);
  if (owner === undefined) return ok(CHECK, `${path} is writable.`);
  const message = `${path} belongs to user ${owner}, whose rights to files, clamd and the sandbox may differ from yours.`;
  return warning(CHECK, message, `Run the doctor as that user: sudo -u '#${owner}' convertd doctor`);
}

/** A doctor that was killed could not remove its folder. */
async function removeAbandoned(dataDir: string): Promise<void> {
  const paths = readdirSync(dataDir).flatMap((name) => (name.startsWith(PREFIX) ? [join(dataDir, name)] : []));
  const isOld = (path: string): boolean =>
    Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > HOUR_MS;
  await Promise.allSettled(paths.filter(isOld).map(removeTree));
}

/** In the sandbox even root cannot enter another user's private folder, so engines must work elsewhere. */
export async function temporaryFolder(prefix = PREFIX): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), prefix));
  if (allowsPrograms(folder)) return folder;
  await removeTree(folder);
  return mkdtempSync(join("/var/tmp", prefix));
}

export async function openWorkspace(config: Config): Promise<Workspace> {
  const parent = nearestExisting(config.data_dir);
  let folder: string | undefined;
  const dispose = async (): Promise<void> => void (folder && (await removeTree(folder)));
  try {
    if (parent === config.data_dir) await removeAbandoned(parent);
    folder = mkdtempSync(join(parent, PREFIX));
    const findings = [checkDirectory(config, folder), checkSpace(config, folder)];
    if (otherOwner(config) !== undefined) {
      await dispose();
      folder = await temporaryFolder();
    }
    return { folder, findings, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    const message = `Cannot write to ${parent} (${errnoOf(error)}), so storage and engines were not checked.`;
    const isFull = errnoOf(error) === "ENOSPC" || errnoOf(error) === "EDQUOT";
    const fix = isFull
      ? "Free some space."
      : "Run as the owner of the data directory, or set data_dir to a writable folder.";
    return { findings: [fault(CHECK, message, fix)], [Symbol.asyncDispose]: dispose };
  }
}
