import { mkdtempSync } from "node:fs";
import { createConnection, type NetConnectOpts, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, connect, defaultArgs } from "puppeteer-core";
import { PipeTransport } from "puppeteer-core/internal/node/PipeTransport.js";
import { CHROMIUM } from "../../../catalog/operations/chromium";
import { ConvertdError } from "../../../core/errors";
import { findProgram } from "../../../system/platform";
import { startWithSockets } from "../../../system/process";
import { openTab, type Tab } from "./tab";

export type Chromium = { openTab(): Promise<Tab>; close(): Promise<void> };

const FLAGS = [
  // These hold even where the operator runs engines without bubblewrap.
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--block-new-web-contents",
  "--deny-permission-prompts",
  // Nobody scrolls, so a lazy picture would never load.
  "--blink-settings=lazyLoadEnabled=false",
  // Hinting spaces letters for a screen's pixels, which looks uneven on paper.
  "--font-render-hinting=none",
  "--disable-gpu",
  "--disable-software-rasterizer",
  "--disable-features=BackForwardCache,SpareRendererForSitePerProcess",
];

/** Bun takes a descriptor here, though Node's types do not say so. */
const streamOf = (fd: number): Socket => createConnection({ fd } as unknown as NetConnectOpts);

/** Puppeteer's `launch` would put Chromium in a session of its own, where it could outlive this worker. */
async function start(flags: string[]): Promise<Browser> {
  const userDataDir = mkdtempSync(join(tmpdir(), "chromium-"));
  const args = [...defaultArgs({ headless: "shell", args: flags, userDataDir }), "--remote-debugging-pipe"];
  const { sockets, exited } = startWithSockets([findProgram(CHROMIUM.id) ?? CHROMIUM.id, ...args]);
  const failure = exited.then((code): never => {
    throw new Error(`Chromium ended with exit code ${code}.`);
  });
  const connection = connect({
    transport: new PipeTransport(streamOf(sockets[0]), streamOf(sockets[1])),
    defaultViewport: null,
    networkEnabled: false,
    // The job's time limit is the only one.
    protocolTimeout: 0,
  });
  return Promise.race([connection, failure]);
}

/** Chromium's own sandbox needs an ordinary user, and a kernel that lets it nest namespaces in ours. */
async function startConfined(): Promise<Browser> {
  const confined = process.getuid?.() === 0 ? undefined : await start(FLAGS).catch(() => undefined);
  return confined ?? start([...FLAGS, "--no-sandbox"]);
}

export async function launchChromium(): Promise<Chromium> {
  const browser = await startConfined().catch((cause) => {
    throw new ConvertdError("engine_failed", "Chromium did not start.", { cause });
  });
  // The server notices that this worker has ended, and starts another for the next job.
  browser.on("disconnected", () => process.exit(0));
  const session = await browser.target().createCDPSession();
  // Pausing requests for the whole browser also catches those of frames and of scripts' workers.
  await session.send("Fetch.enable");
  return { openTab: () => openTab(session), close: () => browser.close() };
}
