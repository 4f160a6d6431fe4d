import { join } from "node:path";
import { type Engine, oneToOne, type Task, taskFor } from "../../catalog/engine";
import { asArchive } from "../../catalog/formats";
import { type ARCHIVE_OPERATIONS, PACK, REPACK, UNPACK } from "../../catalog/operations/archive";
import type { OptionsFor } from "../../catalog/operations/operation";
import { MB } from "../../core/units";
import type { EngineContext } from "../../system/engine-context";
import { callerOf, ownWorkers, type Reporter } from "../../system/own-workers";
import type { Launcher } from "../../system/sandbox";
import type { ArchiveSettings, Setup } from "./job";
import { packList, unpackedList } from "./names";
import { installedPrograms } from "./programs";
import { scanMembers } from "./scan";
import type { ArchiveFunctions } from "./worker";

// The server's side of the archive engine is this file, names.ts, programs.ts and scan.ts. It parses none of an
// archive's bytes. The rest runs in the sandbox, starting at worker.ts.

const WARM_WORKERS = { jobs_per_worker: 200, idle_seconds: 300 };

/** More than the headers and the padding of an average entry take in a tar. */
const TAR_BYTES_PER_ENTRY = 4096;

/** The part of the progress that comes before the scan. */
const REPACKING_SHARE = 0.7;

/** The worker may keep a whole archive as one uncompressed tar. It applies `max_output_mb` to the results itself. */
function withRoomForTar(launcher: Launcher, settings: ArchiveSettings): Launcher {
  const tarMb = settings.max_unpacked_mb + Math.ceil((settings.max_entries * TAR_BYTES_PER_ENTRY) / MB) + 2;
  const fileSizeMb = Math.max(launcher.limits.fileSizeMb, tarMb);
  return { ...launcher, start: (launch) => launcher.start({ ...launch, fileSizeMb }) };
}

function withProgressBetween<Caller extends Reporter>(caller: Caller, from: number, to: number): Caller {
  return { ...caller, progress: (fraction) => caller.progress(from + (to - from) * fraction) };
}

function sourceOf(task: Task<{ name_encoding?: string }>) {
  return {
    format: asArchive(task.source) ?? task.source,
    name: task.inputName,
    password: task.inputPassword,
    nameEncoding: task.options.name_encoding,
  };
}

export function createArchiveEngine(
  context: EngineContext,
  settings: ArchiveSettings,
): Engine<typeof ARCHIVE_OPERATIONS> {
  const launcher = withRoomForTar(context.launcher, settings);
  const pool = ownWorkers("archive", { ...context, launcher }, WARM_WORKERS);
  const call = callerOf<ArchiveFunctions>(pool);
  const setup = (): Setup => ({ settings, limits: context.launcher.limits, threads: context.threads() });

  async function repack(task: Task<OptionsFor<typeof REPACK>>): Promise<void> {
    const { input, output } = task;
    const source = sourceOf(task);
    const target = { format: task.options.to, password: task.options.password };
    const request = { setup: setup(), source, target, preserveMetadata: task.preserveMetadata };
    if (!(await task.isScanning())) {
      await call("repack", task, { input, output }, { ...request, copyForScan: false });
      return;
    }

    // Only the server can reach the scanner, so the worker leaves it a copy of what it unpacked.
    const files = { input, output, outputFolder: join(task.workDir, "unpacked") };
    const repacking = withProgressBetween(task, 0, REPACKING_SHARE);
    const sizes = await call("repack", repacking, files, { ...request, copyForScan: true });
    await scanMembers(withProgressBetween(task, REPACKING_SHARE, 1), files.outputFolder, sizes);
  }

  return {
    installed: async () => installedPrograms(),
    operations: {
      [REPACK.id]: oneToOne(REPACK, repack),

      async [PACK.id](inputs, { to, password }, run) {
        const files = { input: inputs.map(({ path }) => path), output: join(run.workDir, `output.${to}`) };
        const entries = packList(inputs, run.warn);
        await call("pack", run, files, { setup: setup(), entries, target: { format: to, password } });
        return [{ path: files.output, format: to }];
      },

      async [UNPACK.id]([file], options, run) {
        const task = taskFor(file, file?.format, options, run);
        const files = { input: task.input, outputFolder: join(run.workDir, "files") };
        const names = await call("unpack", run, files, { setup: setup(), source: sourceOf(task) });
        return unpackedList(names, run.warn).map(({ name, position }) => ({
          path: join(files.outputFolder, String(position)),
          format: undefined,
          name,
        }));
      },
    },

    readFacts(file, run) {
      const task = taskFor(file, file.format, {}, run);
      return call("readFacts", run, { input: task.input }, { setup: setup(), source: sourceOf(task) });
    },

    close: () => pool.close(),
  };
}
