import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { type Engine, oneToOne, taskFor } from "../../catalog/engine";
import { type ARCHIVE_OPERATIONS, REPACK } from "../../catalog/operations/archive";
import { ConvertdError } from "../../core/errors";
import { MB } from "../../core/units";
import type { EngineContext } from "../../system/engine-context";
import { callerOf, ownWorkers } from "../../system/own-workers";
import { drain, fileBytes, fileRange, save } from "./bytes";
import type { Bytes, Member } from "./entry";
import { pack, spoolMembers } from "./pack";
import { packList } from "./pack-list";
import { type ArchiveSettings, commandOf, installedEngines, type Job, packingFailed, piped } from "./programs";
import { checked } from "./rules";
import { COMPRESSORS, readMembers } from "./sources";
import { writeTar } from "./tar-write";
import type { ArchiveFunctions } from "./worker";

export type { ArchiveSettings };

async function saveTar(job: Job, tar: Bytes): Promise<void> {
  const { task, context } = job;
  const { fileSizeMb } = context.launcher.limits;
  const engine = COMPRESSORS[task.target];
  async function* result(): Bytes {
    let size = 0;
    for await (const chunk of engine
      ? piped(job, { command: commandOf(job, engine, "-c"), feed: tar, fault: packingFailed })
      : tar) {
      size += chunk.length;
      if (size > fileSizeMb * MB) {
        throw new ConvertdError(
          "limit_exceeded",
          `The result is larger than ${fileSizeMb} MB, the server's max_output_mb limit.`,
        );
      }
      yield chunk;
    }
  }
  await save(task.output, result(), task.signal);
}

/** Returns false, with no result, if the source has sparse files and `fillHoles` was not set. */
async function repack(job: Job, fillHoles: boolean): Promise<boolean> {
  const { task } = job;
  const isTar = task.target.startsWith("tar");
  const unlocked = task.inputPassword !== undefined;
  const share = isTar && !unlocked ? 1 : 0.4;
  const packing = (fraction: number): void => task.progress(share + (1 - share) * fraction);
  let sparse = false;
  async function* untilSparse(): AsyncGenerator<Member> {
    const onFound = (): void => {
      sparse = true;
    };
    const all = readMembers(job, (fraction) => task.progress(share * fraction), { fillHoles, onFound });
    // The rest is still read, because bsdtar would not notice that it is cut off.
    for await (const member of checked(job, all)) {
      if (!sparse) yield member;
      else if (member.body) await drain(member.body);
    }
  }

  const path = join(task.workDir, "tree.tar");
  if (isTar && !unlocked) await saveTar(job, writeTar(untilSparse()));
  else if (isTar) {
    await save(path, writeTar(untilSparse()), task.signal);
    await task.scan(path);
    await saveTar(job, fileBytes(path, packing));
  } else {
    const spool = await spoolMembers(job, untilSparse(), path);
    if (unlocked) await task.scan(path);
    if (!sparse) await pack(job, spool, packing);
  }
  if (sparse) await Promise.all([path, task.output].map((stale) => rm(stale, { force: true })));
  return !sparse;
}

/** Every source becomes one stream of checked entries, and every target is written from that. */
export function createArchiveEngine(
  context: EngineContext,
  settings: ArchiveSettings,
): Engine<typeof ARCHIVE_OPERATIONS> {
  const pool = ownWorkers("archive", context, { jobs_per_worker: 200, idle_seconds: 300 });
  const call = callerOf<ArchiveFunctions>(pool);
  return {
    installed: async () => installedEngines(),
    operations: {
      "archive.repack": oneToOne(REPACK, async (task) => {
        let furthest = 0;
        const progress = (fraction: number): void => {
          if (fraction < furthest + 0.005) return;
          furthest = fraction;
          task.progress(fraction);
        };
        const job = { context, settings, task: { ...task, progress } };
        if (!(await repack(job, false))) await repack(job, true);
      }),
      async "archive.pack"(inputs, options, run) {
        const entries = packList(inputs, run.warn);
        const task = taskFor({ path: "", name: "", format: "tar", madeHere: true }, options.to, options, run);
        const job = { context, settings, task };
        async function* members(): AsyncGenerator<Member> {
          for (const [position, { path }] of inputs.entries()) {
            const { size, mtimeMs } = await stat(path);
            const name = entries[position]?.name ?? "";
            const mtime = Math.floor(mtimeMs / 1000);
            yield { entry: { name, kind: "file", mode: 0o644, mtime, size, link: "" }, body: fileRange(path, 0, size) };
          }
        }
        if (options.to === "zip" && options.password === undefined) {
          await call("zip", run, { input: inputs.map(({ path }) => path), output: task.output }, entries);
        } else if (options.to.startsWith("tar")) await saveTar(job, writeTar(members()));
        else await pack(job, await spoolMembers(job, members(), join(run.workDir, "tree.tar")), run.progress);
        return [{ path: task.output, format: options.to }];
      },
    },
    close: () => pool.close(),
  };
}
