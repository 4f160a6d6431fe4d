import type { PgBoss } from "pg-boss";
import { FAMILIES, type Family } from "../../core/families";
import type { Capabilities, SettingStore } from "../../core/store";
import { MINUTE_MS } from "../../core/units";

// pg-boss keeps a registry of its workers, with a name and a heartbeat for each. A worker stores its capabilities
// as a setting, and registers under that setting's name.

/** Released versions store and read this prefix, so it cannot change. */
const NAME_PREFIX = "offer ";

/** While a family's only worker restarts, its jobs are still accepted, and wait. */
const REMEMBERED_MS = 10 * MINUTE_MS;

type Worker = { live: boolean; capabilities: Capabilities };

/** Returns the name under which to register. */
export async function publishCapabilities(settings: SettingStore, capabilities: Capabilities): Promise<string> {
  const text = JSON.stringify(capabilities);
  const name = NAME_PREFIX + Bun.SHA256.hash(text, "hex").slice(0, 16);
  await settings.set(name, text);
  return name;
}

async function recentWorkers(settings: SettingStore, boss: PgBoss): Promise<Worker[]> {
  const workers: Worker[] = [];
  const texts = new Map<string, string | undefined>();
  for (const { name, live, heartbeatOn } of await boss.getInstances()) {
    const isRecent = live || Date.now() - heartbeatOn.getTime() <= REMEMBERED_MS;
    if (!isRecent || !name?.startsWith(NAME_PREFIX)) continue;
    if (!texts.has(name)) texts.set(name, await settings.get(name));
    workers.push({ live, capabilities: JSON.parse(texts.get(name) ?? "{}") });
  }
  return workers;
}

/** A job goes to any worker of its family, so only the engines that all of them have can be relied on. */
function commonEngines(workers: Worker[], family: Family): string[] | undefined {
  const ofFamily = workers.filter((worker) => worker.capabilities[family]);
  const live = ofFamily.filter((worker) => worker.live);
  const counted = live.length > 0 ? live : ofFamily;
  const [first, ...others] = counted.map((worker) => worker.capabilities[family] ?? []);
  return first?.filter((engine) => others.every((engines) => engines.includes(engine)));
}

export async function clusterCapabilities(settings: SettingStore, boss: PgBoss): Promise<Capabilities> {
  const workers = await recentWorkers(settings, boss);
  const capabilities: Capabilities = {};
  for (const family of FAMILIES) {
    const engines = commonEngines(workers, family);
    if (engines) capabilities[family] = engines;
  }
  return capabilities;
}
