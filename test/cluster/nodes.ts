import { openPostgresStore } from "../../src/store/postgres";
import { embeddedPath } from "../../src/system/platform";
import { sharedMinio } from "../support/minio";
import { sharedPostgres } from "../support/postgres";
import { startService } from "../support/service";

export const SECRET = "a secret that every node shares";

/** A node's store with no server around it. It is closed with `parts`. */
export async function openNodeStore(parts, url, log = console) {
  const migrations = embeddedPath("migrations/postgres");
  const opened = await openPostgresStore({ url, migrations, leaseSeconds: 10, serving: true, log });
  return parts.adopt(opened, (store) => store.close());
}

/** The settings that make a service a node of one new cluster, with a bucket of its own. */
export async function clusterOf(postgres = sharedPostgres()) {
  const url = postgres.database();
  const minio = await sharedMinio();
  const bucket = `cluster-${crypto.randomUUID()}`;
  const env = {
    CONVERTD_DATABASE_URL: url,
    CONVERTD_DATABASE_LEASE_SECONDS: "10",
    CONVERTD_INSTANCE_SECRET: SECRET,
    CONVERTD_STORAGE_S3_BUCKET: bucket,
  };
  const nodes = [];
  return {
    url,
    env,
    s3: { ...minio.settings, bucket },
    query: (sql) => postgres.query(url, sql),
    async node(args, more = {}) {
      const node = await startService({ toml: minio.toml, env: { ...env, ...more }, args });
      nodes.push(node);
      return node;
    },
    [Symbol.asyncDispose]: () => Promise.all(nodes.map((node) => node.stop("SIGKILL"))),
  };
}
