import type { WarmWorker } from "../../../system/warm-worker";
import type { Uno } from "./uno";

/** Files, the insides of packages and open documents, and LibreOffice's own resources. */
const LOCAL_SCHEME = /^"?(file|private|vnd\.sun\.star\.(pkg|zip|tdoc|expand|hier|extension)|vnd\.libreoffice\.image)\b/;

const offline = new WeakSet<WarmWorker>();

/** Puts nothing in the place of each part of LibreOffice that fetches URLs, for when the sandbox is off. */
export async function takeOffline(uno: Uno, worker: WarmWorker): Promise<void> {
  if (offline.has(worker)) return;
  const broker = await uno.call(uno.serviceManager, "createInstance", "com.sun.star.ucb.UniversalContentBroker");
  const providers = await uno.call<{ Scheme: string }[]>(broker, "queryContentProviders");
  for (const { Scheme } of providers) {
    if (!LOCAL_SCHEME.test(Scheme)) await uno.call(broker, "registerContentProvider", null, Scheme, true);
  }
  offline.add(worker);
}
