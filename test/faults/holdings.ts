import { Database } from "bun:sqlite";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ListMultipartUploadsCommand, paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import { tempDir } from "../support/folders";

/** The data directory as the server sees it, which differs when it has a mount namespace of its own. */
export const dataPath = (service, ...names) => join(`/proc/${service.pid()}/root`, service.dataDir, ...names);

/** Reads a copy, because SQLite resolves the link that leads into the server's namespace. */
export function readRecords(service) {
  const folder = tempDir("records");
  using _ = { [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
  for (const name of ["convertd.db-wal", "convertd.db"]) {
    writeFileSync(join(folder, name), readFileSync(dataPath(service, name)));
  }
  using db = new Database(join(folder, "convertd.db"));
  const all = (sql) => db.query(sql).all();
  return {
    integrity: all("pragma integrity_check")[0].integrity_check,
    files: all("select id, storage_key, size_bytes from files"),
    reservations: all("select storage_key from reservations"),
    discards: all("select storage_key from pending_deletions"),
    // Only an output has a checksum. One that no completed job lists is part of a result that was half stored.
    halfStored: all(`select id from files where sha256 is not null and id not in
      (select file_id from job_files join jobs on jobs.id = job_id where role = 'output' and status = 'completed')`),
    unfinished: all("select id from jobs where completed_at is null"),
  };
}

export function diskObjects(service) {
  const nameOf = (key) => Bun.SHA256.hash(key, "hex");
  const list = (folder) => readdirSync(dataPath(service, "storage", folder));
  return {
    nameOf,
    objects: async () => list("objects").filter((name) => !name.endsWith(".reserved")),
    uploads: async () => [
      ...list("objects").flatMap((name) => name.match(/^.*(?=\.reserved$)/) ?? []),
      ...list("partial"),
    ],
    async read(key) {
      const path = dataPath(service, "storage/objects", nameOf(key));
      return existsSync(path) ? readFileSync(path) : null;
    },
  };
}

export function bucketObjects({ endpoint, region, bucket, access_key: accessKeyId, secret_key: secretAccessKey }) {
  const credentials = { accessKeyId, secretAccessKey };
  const client = new S3Client({ endpoint, region, credentials, forcePathStyle: true });
  const reader = new Bun.S3Client({ endpoint, region, bucket, ...credentials });
  return {
    nameOf: (key) => key,
    async objects() {
      const pages = await Array.fromAsync(paginateListObjectsV2({ client }, { Bucket: bucket }));
      return pages.flatMap((page) => page.Contents ?? []).map(({ Key }) => Key);
    },
    /** MinIO lists the uploads from before its restart only when asked for their exact key. */
    async uploads(keys) {
      const list = (Prefix) => client.send(new ListMultipartUploadsCommand({ Bucket: bucket, Prefix }));
      const pages = await Promise.all([undefined, ...keys].map(list));
      return pages.flatMap((page) => page.Uploads ?? []).map(({ Key }) => Key);
    },
    read: (key) =>
      reader
        .file(key)
        .bytes()
        .catch(() => null),
  };
}

function allProcesses() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const read = (name) => readFileSync(`/proc/${pid}/${name}`, "utf8");
        const parent = Number(/^PPid:\s+(\d+)/m.exec(read("status"))[1]);
        // Process ids repeat within a long run, so only the id together with the start time names a process.
        const startedAt = read("stat").split(") ").at(-1).split(" ")[19];
        return [
          { pid: Number(pid), identity: `${pid} ${startedAt}`, parent, command: read("cmdline").replaceAll("\0", " ") },
        ];
      } catch {
        return [];
      }
    });
}

/** Every process under the server. One that ends while they are being listed does not hide the others. */
export function enginesOf(service) {
  const children = Map.groupBy(allProcesses(), ({ parent }) => parent);
  const under = (pid) => (children.get(pid) ?? []).flatMap((child) => [child, ...under(child.pid)]);
  return under(service.pid());
}

/**
 * Engines of this data directory that are working on a job, or that the running server did not start. Some of an
 * engine's processes do not name the directory, so those that were seen under a killed server are looked for too.
 */
export function strayProcesses(service, enginesOfKilled = []) {
  const own = new Set(enginesOf(service).map(({ pid }) => pid));
  const seen = new Set(enginesOfKilled.map(({ identity }) => identity));
  function isStray({ pid, identity, command }) {
    if (own.has(pid)) return command.includes(join(service.dataDir, "scratch/job"));
    return command.includes(join(service.dataDir, "scratch")) || (command !== "" && seen.has(identity));
  }
  return allProcesses()
    .filter(isStray)
    .map(({ pid, command }) => `process ${pid}: ${command.slice(-200)}`);
}

/** An engine that has outlived its server may spin for ever, so a test that has found one must not leave it. */
export function endEnginesOf(service) {
  for (const { pid, command } of allProcesses()) {
    try {
      if (command.includes(join(service.dataDir, "scratch"))) process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }
}
