import { type Browser, launch } from "puppeteer-core";
import { CHROMIUM } from "../../../catalog/operations/chromium";
import { ConvertdError } from "../../../core/errors";
import { findProgram } from "../../../system/platform";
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

function start(flags: string[]): Promise<Browser> {
  return launch({
    executablePath: findProgram(CHROMIUM.id),
    headless: "shell",
    pipe: true,
    args: flags,
    defaultViewport: null,
    waitForInitialPage: false,
    networkEnabled: false,
    // The job's time limit is the only one.
    timeout: 0,
    protocolTimeout: 0,
  });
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
