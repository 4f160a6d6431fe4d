import { expect, test } from "bun:test";
import { appendFileSync, mkdirSync, readFileSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../src/system/run";
import { limitedTo, openSandbox } from "../../src/system/sandbox";
import { apiClient, fileAt, ok } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { startService } from "../support/service";
import { attempt, tool, until } from "../support/tools";
import { audit, reasons } from "./audit";
import { dataPath } from "./holdings";
import { KINDS, recorder, startLoad } from "./load";

const MB = 2 ** 20;
const UNSHARE = ["unshare", "--map-root-user", "--mount"];
const canMount = attempt(...UNSHARE, "mount", "-t", "tmpfs", "tmpfs", tempDir("mount")).code === 0;
if (!canMount) console.warn("\nWARNING: THE FULL DISK TESTS ARE SKIPPED. No mount namespace can be made here.\n");

/** A service whose data directory and log lie on a small disk that only it has mounted. */
async function onSmallDisk() {
  const folder = tempDir("service");
  mkdirSync(join(folder, "data"));
  const script = 'mount -t tmpfs -o size=192m tmpfs "$PWD/data" && exec "$@" 2>>"$PWD/data/log"';
  const service = await startService({ folder, wrap: [...UNSHARE, "sh", "-c", script, "sh"] });
  const read = (name) => readFileSync(dataPath(service, name), "utf8");
  const ballast = dataPath(service, "ballast");
  return {
    service,
    ledger: recorder(apiClient(service.url, read("initial-key").trim())),
    log: () => read("log"),
    fill(spare = 0) {
      const { bavail, bsize } = statfsSync(dataPath(service));
      try {
        appendFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - spare)));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(ballast),
    [Symbol.asyncDispose]: service[Symbol.asyncDispose],
  };
}

const large = (name, target, id, options) => ({
  file: fileAt(inputPath(name)),
  target,
  more: { preset: { id }, options },
});

test.skipIf(!canMount)("an upload or a result that does not fit waits for room", async () => {
  await using disk = await onSmallDisk();
  const { service, ledger } = disk;
  const text = { file: { name: "long.txt", mime: "text/plain", bytes: Buffer.alloc(8 * MB, "words\n") } };
  const folder = tempDir("large");
  writeFileSync(join(folder, "long.txt"), text.file.bytes);
  tool("tar", "-czf", join(folder, "long.tar.gz"), "-C", folder, "long.txt");
  const kinds = [
    large("texture.png", "tiff", "lossless", { width: 2400, height: 2400, fit: "fill" }),
    { file: fileAt(join(folder, "long.tar.gz")), target: "tar", more: { preset: { id: "standard" } } },
  ];
  const files = await Promise.all(kinds.map(ledger.upload));
  await ledger.user.ended((await ledger.convert(await ledger.upload(KINDS.image), KINDS.image))[0]);
  const reservation = await ledger.presign(text);

  disk.fill(2 * MB);
  expect(await ledger.user.get("/readyz")).toMatchObject({ status: 503, json: { checks: { storage: "disk_full" } } });
  await ledger.put(reservation, text);
  expect(ledger.refusals).toMatchObject([{ step: "put", status: 503, message: "The server's disk is full." }]);
  for (const [index, kind] of kinds.entries()) {
    const [id] = await ledger.convert(files[index], kind);
    const [line] = await until(() => disk.log().match(`${id}.*"msg":"Conversion.*`), "an attempt");
    expect(line).toContain("storage_unavailable");
  }

  disk.free();
  await until(async () => (await ledger.user.get("/readyz")).status === 200, "/readyz to recover");
  await ledger.put(reservation, text);
  expect(await ledger.finalize(reservation, text)).toBeDefined();
  expect((await audit(service, ledger)).completed).toHaveLength(3);
});

test.skipIf(!canMount)("with no byte left for the database or the log, it answers, and then recovers", async () => {
  await using disk = await onSmallDisk();
  const { service, ledger } = disk;
  for (const kind of Object.values(KINDS)) await ledger.convert(await ledger.upload(kind), kind, 3);
  await using load = startLoad(ledger);
  const logFillsItsLastPage = () => statSync(dataPath(service, "log")).size % 4096 === 0;
  const databaseIsFull = () => ledger.refusals.some(({ message }) => /database.*disk is full/.test(message));
  await until(() => {
    disk.fill();
    return databaseIsFull() && logFillsItsLastPage();
  }, "the database and the log to meet the full disk");
  ok(await ledger.user.get("/healthz"));
  await ledger.user.status([...ledger.jobs.keys()][0]);

  disk.free();
  const [id] = await ledger.convert(await ledger.upload(KINDS.image), KINDS.image);
  await load.stop();
  expect(reasons((await audit(service, ledger)).failed)).toEqual([]);
  expect(disk.log()).toContain(id);
  expect(ledger.unanswered).toBe(0);
});

test("ffmpeg is not believed when its last write fails, whatever its exit code", async () => {
  const launcher = limitedTo(await openSandbox("auto", []), { memoryMb: 512, fileSizeMb: 1 });
  const command = "ffmpeg -y -v error -f lavfi -i sine=d=0.1 -flush_packets 0 -f flac /dev/full".split(" ");
  await expect(run(launcher, { command })).rejects.toMatchObject({ code: "storage_unavailable" });
});
