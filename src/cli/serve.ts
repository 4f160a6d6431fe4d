import { join } from "node:path";
import { writePrivateFile } from "../app/data-directory";
import { createLog } from "../app/log";
import { startServer } from "../app/server";
import { loadConfig } from "../config/load";
import { firstRun } from "../service/first-run";

function welcome(key: string, url: string): string {
  return `
This is the API key of the account "admin". It is not shown again.

    ${key}

Try it:

    curl -H "Authorization: Bearer ${key}" ${url}/v1/formats

The API is described at ${url}/docs
`;
}

/** Resolves on the first SIGTERM or SIGINT. A second one ends the process at once, which loses nothing either. */
function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    let requestedAt: number | undefined;
    function onSignal(): void {
      requestedAt ??= Date.now();
      // A terminal and a wrapper such as npm may both pass on the same Ctrl-C.
      if (Date.now() - requestedAt > 500) process.exit(1);
      resolve();
    }
    process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
  });
}

export async function serve(configPath: string | undefined): Promise<void> {
  const loaded = loadConfig(configPath);
  const { config } = loaded;
  const log = createLog(config);
  for (const warning of loaded.warnings) log.warn({}, warning);
  const stopping = stopRequested();
  process.umask(0o077);
  process.on("unhandledRejection", (error) => log.error({ err: error }, "Unhandled rejection"));

  function deliverKey(key: string): void {
    if (process.stdout.isTTY) {
      console.log(
        welcome(
          key,
          config.server.public_url || `${config.server.tls_key ? "https" : "http"}://${config.server.listen}`,
        ),
      );
      return;
    }
    const path = join(config.data_dir, "initial-key");
    writePrivateFile(path, `${key}\n`);
    log.warn({ path }, 'Created the account "admin". Read its API key from this file, then delete the file');
  }

  const server = await startServer(loaded, log, (context) => firstRun(context, deliverKey));
  log.info({ url: server.url, data_dir: config.data_dir, config: loaded.file }, "Listening");
  await stopping;
  log.info({}, "Stopping");
  await server.stop();
}
