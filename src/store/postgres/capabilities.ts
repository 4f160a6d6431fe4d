import type { PgBoss } from "pg-boss";
import { FAMILIES } from "../../core/families";
import type { Capabilities, SettingStore } from "../../core/store";
import { MINUTE_MS } from "../../core/units";

/** While a family's only worker restarts, its jobs are still accepted, and wait. */
const REMEMBERED_MS = 10 * MINUTE_MS;

/** Stores the offer, and returns the name under which a worker that makes it joins pg-boss's registry. */
export async function publishOffer(settings: SettingStore, offer: Capabilities): Promise<string> {
  const text = JSON.stringify(offer);
  const name = `offer ${Bun.SHA256.hash(text, "hex").slice(0, 16)}`;
  await settings.set(name, text);
  return name;
}

/** A job goes to any worker of its family, so a family offers the engines that all of its workers have. */
export async function clusterCapabilities(settings: SettingStore, boss: PgBoss): Promise<Capabilities> {
  const workers: { live: boolean; offer: Capabilities }[] = [];
  const texts = new Map<string, string | undefined>();
  for (const { name, live, heartbeatOn } of await boss.getInstances()) {
    if (!name?.startsWith("offer ") || (!live && Date.now() - heartbeatOn.getTime() > REMEMBERED_MS)) continue;
    if (!texts.has(name)) texts.set(name, await settings.get(name));
    workers.push({ live, offer: JSON.parse(texts.get(name) ?? "{}") });
  }
  const offer: Capabilities = {};
  for (const family of FAMILIES) {
    const known = workers.filter((worker) => worker.offer[family]);
    const counted = known.some(({ live }) => live) ? known.filter(({ live }) => live) : known;
    const [first, ...others] = counted.map((worker) => worker.offer[family] ?? []);
    if (first) offer[family] = first.filter((engine) => others.every((engines) => engines.includes(engine)));
  }
  return offer;
}
