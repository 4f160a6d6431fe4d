import type { PgBoss } from "pg-boss";
import type { Capabilities, ClusterWorkers, SettingStore } from "../../core/store";
import { MINUTE_MS } from "../../core/units";

// pg-boss keeps a registry of its workers, with a name and a heartbeat for each. A worker stores its capabilities
// as a setting, and registers under that setting's name.

/** Released versions store and read this prefix, so it cannot change. */
const NAME_PREFIX = "offer ";

/** While the only worker that can run them restarts, jobs are still accepted, and wait. */
const REMEMBERED_MS = 10 * MINUTE_MS;

/** Returns the name under which to register. */
export async function publishCapabilities(settings: SettingStore, capabilities: Capabilities): Promise<string> {
  const text = JSON.stringify(capabilities);
  const name = NAME_PREFIX + Bun.SHA256.hash(text, "hex").slice(0, 16);
  await settings.set(name, text);
  return name;
}

export async function clusterWorkers(settings: SettingStore, boss: PgBoss): Promise<ClusterWorkers> {
  const recent = (await boss.getInstances()).filter(
    ({ live, heartbeatOn }) => live || Date.now() - heartbeatOn.getTime() <= REMEMBERED_MS,
  );
  const names = new Set(recent.flatMap(({ name }) => (name?.startsWith(NAME_PREFIX) ? [name] : [])));
  const workers: ClusterWorkers = { live: [], gone: [] };
  for (const name of [...names].sort()) {
    const isLive = recent.some((instance) => instance.name === name && instance.live);
    workers[isLive ? "live" : "gone"].push(JSON.parse((await settings.get(name)) ?? "{}"));
  }
  return workers;
}
