import type { Availability } from "../catalog/availability";
import { type Catalog, catalogFollowing } from "../catalog/catalog";
import type { Workforce } from "../catalog/placement";
import type { Config } from "../config/schema";
import { ConvertdError } from "../core/errors";
import { FAMILIES, type Family } from "../core/families";
import type { Log } from "../core/log";
import { repeat } from "../core/repeat";
import type { Capabilities, ClusterWorkers, Store } from "../core/store";
import { SECOND_MS } from "../core/units";
import { createVault } from "../core/vault";
import type { PostgresStore } from "../store/postgres";
import { embeddedPath } from "../system/platform";

export const ROLES = ["all", "api", "worker"] as const;

export type Node = { role: (typeof ROLES)[number]; families?: Family[] };

const MIN_SECRET_LENGTH = 16;
export const SECRET_FINGERPRINT = "instance_secret_fingerprint";

export function isCluster(config: Config): boolean {
  return config.database.url !== "";
}

/** Refuses a node that could not do its part, before it touches anything. Returns the families that it converts. */
export function checkNode(config: Config, { role, families }: Node): readonly Family[] {
  const faults: string[] = [];
  if (isCluster(config)) {
    const { driver } = config.storage;
    if (driver !== "s3")
      faults.push(`storage.driver is "${driver}", which keeps files on one node's disk. A cluster needs "s3".`);
    if (config.instance_secret.length < MIN_SECRET_LENGTH) {
      faults.push(
        `A cluster needs instance_secret: at least ${MIN_SECRET_LENGTH} characters, the same on every node. "openssl rand -hex 32" makes one.`,
      );
    }
  } else if (role !== "all" || families) {
    faults.push("--role and --families are for a cluster. Set database.url to a PostgreSQL database.");
  }
  if (role === "api" && families) faults.push("--families is for a node that converts, and --role api does not.");
  if (faults.length > 0) throw new ConvertdError("misconfigured", faults.join("\n"));
  return role === "api" ? [] : (families ?? FAMILIES);
}

/** PostgreSQL's driver and pg-boss are loaded only here, so a single machine pays nothing for them. */
export async function openClusterStore(
  { database }: Pick<Config, "database">,
  log: Log,
  serving: boolean,
): Promise<PostgresStore> {
  const { openPostgresStore } = await import("../store/postgres");
  const { url, lease_seconds: leaseSeconds, connections } = database;
  const migrations = embeddedPath("migrations/postgres");
  return openPostgresStore({ url, leaseSeconds, connections, migrations, serving, log });
}

/** A node with another secret could open no password, and would sign webhooks that no receiver accepts. */
export async function requireSameSecret({ settings, exclusively }: Store, secret: string): Promise<void> {
  const own = createVault(secret).fingerprint(SECRET_FINGERPRINT);
  const known = await exclusively?.("instance secret", async () => {
    const stored = await settings.get(SECRET_FINGERPRINT);
    if (stored === undefined) await settings.set(SECRET_FINGERPRINT, own);
    return stored ?? own;
  });
  if (known !== own)
    throw new ConvertdError(
      "misconfigured",
      "instance_secret differs from the one that this cluster's other nodes use.",
    );
}

/** `capabilities` are those of one node, whose families all have the same engines. */
function availabilityOf(capabilities: Capabilities): Availability {
  return { installed: new Set(Object.values(capabilities).flat()), served: Object.keys(capabilities) as Family[] };
}

export function catalogOf(capabilities: Capabilities): Catalog {
  const workforce = { live: [availabilityOf(capabilities)], gone: [] };
  return catalogFollowing(() => workforce);
}

/** Follows what the cluster's workers can do. A node that converts counts itself before its first heartbeat. */
export async function followCapabilities(
  read: () => Promise<ClusterWorkers>,
  own: Capabilities,
  log: Log,
): Promise<{ catalog: Catalog; stop(): Promise<void> }> {
  let current: Workforce = { live: [], gone: [] };
  async function refresh(): Promise<void> {
    const { live, gone } = await read();
    const isCounted = Object.keys(own).length === 0 || live.some((worker) => Bun.deepEquals(worker, own));
    current = { live: (isCounted ? live : [own, ...live]).map(availabilityOf), gone: gone.map(availabilityOf) };
  }
  await refresh();
  const stop = repeat(SECOND_MS, refresh, (error) =>
    log.debug({ err: error }, "Could not read the workers' capabilities"),
  );
  return {
    stop,
    catalog: catalogFollowing(() => current),
  };
}
