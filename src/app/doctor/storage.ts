import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../config/schema";
import { ConvertdError } from "../../core/errors";
import type { Removal, Storage } from "../../core/storage";
import { openStorage } from "../adapters";
import { instanceSecret } from "../data-directory";
import { attempt, type Finding, ok, warning } from "./finding";

const CHECK = "storage";
const MIME = "application/octet-stream";
const SAMPLE_BYTES = 4096;

const MADE_BY_SERVER = { disk: ["secret", "storage"], s3: ["secret"], minio: ["secret", "minio"] };

const FIXES = {
  disk: "Give the service's user the storage folder of the data directory, and check that its disk is not full.",
  s3: "Check that the store is up, and that [storage.s3] has its endpoint and keys that may read, write and delete.",
  minio: "Run as the owner of the data directory, check [storage.minio], and read MinIO's lines in the server's log.",
};

const VERSIONS_REMAIN = warning(
  CHECK,
  "Storage works, but the bucket is versioned and refuses to delete versions. Deleted, expired and quarantined files stay in it.",
  "Allow s3:ListBucketVersions and s3:DeleteObjectVersion. Under Object Lock, add a lifecycle rule that expires noncurrent versions.",
);

async function roundTrip(storage: Storage, folder: string): Promise<Removal> {
  const key = `convertd-doctor/${randomUUID()}`;
  const sent = join(folder, "sent");
  const fetched = join(folder, "fetched");
  const bytes = randomBytes(SAMPLE_BYTES);
  writeFileSync(sent, bytes);
  await storage.check();
  // Starting an upload takes other rights in S3 than storing a result does.
  const { token } = await storage.beginUpload({
    key,
    mime: MIME,
    size: 1,
    baseUrl: "http://localhost",
    expiresInSeconds: 1,
  });
  await storage.remove(key, token);
  let removal: Removal;
  try {
    await storage.put(key, sent, MIME);
    await storage.fetch(key, fetched);
  } finally {
    removal = await storage.remove(key);
  }
  if (!bytes.equals(readFileSync(fetched))) {
    throw new ConvertdError("storage_unavailable", "A stored file came back with other bytes.");
  }
  return removal;
}

/** Opening storage creates what it lacks, so one that no server has used is tried out in the doctor's folder. */
function openOwn(config: Config, folder: string): Promise<Storage> {
  const isUsed = MADE_BY_SERVER[config.storage.driver].every((name) => existsSync(join(config.data_dir, name)));
  const place = isUsed ? config : { ...config, data_dir: folder };
  return openStorage(place, instanceSecret(place));
}

export function checkStorage(config: Config, folder: string, given?: Storage): Promise<Finding[]> {
  const { driver } = config.storage;
  return attempt(CHECK, FIXES[driver], async () => {
    const storage = given ?? (await openOwn(config, folder));
    try {
      if ((await roundTrip(storage, folder)) === "hidden") return [VERSIONS_REMAIN];
    } finally {
      if (!given) await storage.close?.();
    }
    return [ok(CHECK, `A file was stored, read back and removed with the ${driver} driver.`)];
  });
}
