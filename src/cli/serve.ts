import { join } from "node:path";
import type { Node } from "../app/cluster";
import { writePrivateFile } from "../app/data-directory";
import { createLog } from "../app/log";
import { startServer } from "../app/server";
import { ownUrl } from "../config/addresses";
import { loadConfig } from "../config/load";
import type { Account } from "../core/records";
import type { AdminContext } from "../service/context";
import { firstRun } from "../service/first-run";
import { createSignInLink } from "../service/links";
import { firstPasswordLink } from "../service/sign-in";

function welcome(key: string, url: string, link: string | undefined): string {
  const invitation = `\nThis link lets the admin into the web console. It works once, for a day:\n\n    ${link}\n`;
  return `
This is the API key of the account "admin". It is not shown again.

    ${key}

Try it:

    curl -H "Authorization: Bearer ${key}" ${url}/v1/formats

The API is described at ${url}/docs
${link ? invitation : ""}`;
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

export async function serve(configPath: string | undefined, node: Node): Promise<void> {
  const loaded = loadConfig(configPath);
  const { config } = loaded;
  const log = createLog(config);
  for (const warning of loaded.warnings) log.warn({}, warning);
  const stopping = stopRequested();
  process.umask(0o077);
  process.on("unhandledRejection", (error) => log.error({ err: error }, "Unhandled rejection"));

  async function deliver(context: AdminContext, key: string, admin: Account): Promise<void> {
    const url = ownUrl(config.server);
    const makeLink = config.console.passwords ? firstPasswordLink : createSignInLink;
    const link = config.console.enabled ? await makeLink(context, admin, url) : undefined;
    if (process.stdout.isTTY) return console.log(welcome(key, url, link));
    function deliverInFile(name: string, text: string, message: string): void {
      const path = join(config.data_dir, name);
      writePrivateFile(path, `${text}\n`);
      log.warn({ path }, message);
    }
    deliverInFile(
      "initial-key",
      key,
      'Created the account "admin". Read its API key from this file, then delete the file',
    );
    if (link)
      deliverInFile("initial-link", link, "Open the link in this file within a day, to let the admin into the console");
  }

  const server = await startServer(loaded, node, log, (context) =>
    firstRun(context, (key, admin) => deliver(context, key, admin)),
  );
  log.info({ url: server.url, role: node.role, data_dir: config.data_dir, config: loaded.file }, "Listening");
  await stopping;
  log.info({}, "Stopping");
  await server.stop();
}
