import { join } from "node:path";
import { type Engine, oneToOne, type Task } from "../../catalog/engine";
import { CHROMIUM, type CHROMIUM_OPERATIONS, PRINT_PAGE, SCREENSHOT_PAGE } from "../../catalog/operations/chromium";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { ownWorkers, relayTo, type WorkerEvent } from "../../system/own-workers";
import { findProgram } from "../../system/platform";
import type { WarmWorker } from "../../system/warm-worker";
import type { BrowserReply, BrowserRequest, Capture, Download, PageJob } from "./protocol";

type PageTask = Task<{ offline?: boolean }>;

/** Chromium has no network. The server fetches what the operator allows, and hands it over as a file. */
async function download(url: string, task: PageTask, worker: WarmWorker): Promise<Download> {
  const fetched = task.options.offline ? undefined : await task.fetch(url);
  if (!fetched) return { url };
  const path = worker.give(fetched.path, `download-${crypto.randomUUID()}`);
  return { url, file: { path, type: fetched.mime, finalUrl: fetched.url } };
}

/** Prints HTML pages, and takes pictures of them, in a warm Chromium. */
export function createChromiumEngine(
  context: EngineContext,
  settings: WarmSettings & { max_megapixels: number },
  fonts: Fonts,
): Engine<typeof CHROMIUM_OPERATIONS> {
  const workers = ownWorkers("browser", context, settings, fonts);

  function capturePage(task: PageTask, capture: Capture): Promise<void> {
    return workers.use(task.signal, async (worker, afterwards) => {
      const call = (request: BrowserRequest): Promise<BrowserReply> =>
        worker.call<BrowserReply, WorkerEvent>(request, relayTo(task));
      afterwards(async () => void (await call({ reset: true })));
      const job: PageJob = {
        ...capture,
        page: { path: worker.give(task.input, "page"), name: task.inputName },
        assets: task.assets.map(({ path, name }, position) => ({ path: worker.give(path, `asset-${position}`), name })),
        output: join(worker.outbox, "output"),
        preserveMetadata: task.preserveMetadata,
        maxMegapixels: settings.max_megapixels,
      };
      let reply = await call({ start: job });
      while (reply.needs.length > 0) {
        const downloads = await Promise.all(reply.needs.map((url) => download(url, task, worker)));
        reply = await call({ downloads });
      }
      worker.take("output", task.output);
    });
  }

  return {
    operations: {
      "chromium.print": oneToOne(PRINT_PAGE, (task) => capturePage(task, { print: task.options })),
      "chromium.screenshot": oneToOne(SCREENSHOT_PAGE, (task) => capturePage(task, { screenshot: task.options })),
    },
    installed: async () => (findProgram(CHROMIUM.id) ? [CHROMIUM.id] : []),
    close: () => workers.close(),
  };
}
