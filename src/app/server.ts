import { join } from "node:path";
import { version } from "../../package.json";
import { createCatalog } from "../catalog/catalog";
import type { LoadedConfig } from "../config/load";
import { parseListen } from "../config/schema";
import type { Log } from "../core/log";
import { NO_METRICS } from "../core/metrics";
import { repeat } from "../core/repeat";
import { SECOND_MS } from "../core/units";
import { createVault } from "../core/vault";
import { webhookSecret } from "../core/webhooks";
import { startHttp } from "../http/server";
import { detectType } from "../inspect/type";
import type { Context } from "../service/context";
import { sweep } from "../service/retention";
import { embeddedPath } from "../system/platform";
import { openSandbox } from "../system/sandbox";
import { openScratch } from "../system/scratch";
import { startWebhooks } from "../worker/webhooks";
import { startWorkers } from "../worker/workers";
import { openScanner, openStorage } from "./adapters";
import { instanceSecret, openStore } from "./data-directory";
import { openEngines } from "./engines";
import { measuredScanner } from "./measured-scanner";
import { readTls } from "./tls";

const SWEEP_PAUSE_MS = 10 * SECOND_MS;

export type Server = { url: string; context: Context; stop(): Promise<void> };

/** `beforeListening` runs once the store is open and this is its only server. */
export async function startServer(
  loaded: LoadedConfig,
  log: Log,
  beforeListening: (context: Context) => Promise<void>,
): Promise<Server> {
  const { config, file } = loaded;
  const tls = readTls(config.server);
  await using parts = new AsyncDisposableStack();
  const store = parts.adopt(openStore(config, log, true), (store) => store.close());
  const secret = instanceSecret(config);
  const storage = parts.adopt(await openStorage(config, secret, log), (storage) => storage.close?.());
  const isScraped = config.metrics.token !== "" || config.metrics.public;
  const metrics = isScraped ? (await import("./metrics")).createMetrics(store) : NO_METRICS;
  const scanner = measuredScanner(await openScanner(config, store, log), metrics);
  const vault = createVault(secret);

  const sandbox = await openSandbox(
    config.sandbox,
    [config.data_dir, file ?? "", config.server.tls_key].filter(Boolean),
  );
  if (sandbox.weakness) log.warn({}, `Engines run WITHOUT a sandbox, because ${sandbox.weakness}`);
  const scratch = await openScratch(join(config.data_dir, "scratch"));
  const engines = parts.adopt(await openEngines(config, sandbox, scratch), (engines) => engines.close());

  const catalog = createCatalog(engines.installed);
  const webhookSecretOf = (accountId: string): string => webhookSecret(secret, accountId);
  const context = {
    scratch,
    webhookSecretOf,
    store,
    storage,
    scanner,
    detectType,
    catalog,
    vault,
    policy: config,
    log,
    metrics,
  };
  await storage.check().catch((error) => log.warn({ err: error }, "Storage does not answer yet"));
  await scanner.signatures().catch((error) => log.warn({ err: error }, "The scanner does not answer yet"));
  await beforeListening(context);

  const { listen, public_url: publicUrl, shutdown_seconds: grace } = config.server;
  const runDoctor = async (): Promise<unknown[]> => (await import("./doctor")).runDoctor(loaded, storage);
  const http = startHttp(context, {
    ...parseListen(listen),
    publicUrl,
    tls,
    metrics: config.metrics,
    console: config.console.enabled
      ? { folder: embeddedPath("console"), sandboxWeakness: sandbox.weakness, runDoctor }
      : undefined,
    docsFolder: embeddedPath("docs"),
    version,
  });
  let deadline = 0;
  const secondsLeft = (): number => Math.max(0, deadline - Date.now()) / SECOND_MS;
  parts.defer(() => http.stop(secondsLeft()));
  parts.defer(
    startWebhooks({
      deliveries: store.deliveries,
      allowedHosts: config.webhooks.allowed_hosts,
      secretOf: webhookSecretOf,
      log,
    }),
  );
  const workers = await startWorkers(
    { store, storage, scanner, vault, scratch, tiers: config.tiers, log, metrics },
    engines.lanes,
  );
  parts.defer(() => workers.stop(secondsLeft()));
  // After the workers, whose recovery lists what a crash left half stored.
  const sweepFailed = (error: unknown): void => log.warn({ err: error }, "The sweep failed, and will run again");
  parts.defer(repeat(SWEEP_PAUSE_MS, (signal) => sweep(context, Date.now(), signal), sweepFailed));
  const running = parts.move();
  function stop(): Promise<void> {
    // Clients can still poll and download while the running jobs finish.
    deadline = Date.now() + grace * SECOND_MS;
    http.leave();
    return running.disposeAsync();
  }
  return { url: http.url, context, stop };
}
