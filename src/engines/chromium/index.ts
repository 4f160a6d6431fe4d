import { join } from "node:path";
import { type Engine, type FetchFailure, oneToOne, type Task } from "../../catalog/engine";
import { CHROMIUM, type CHROMIUM_OPERATIONS, PRINT_PAGE, SCREENSHOT_PAGE } from "../../catalog/operations/chromium";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { ownWorkers, relayTo, type WorkerEvent } from "../../system/own-workers";
import { findProgram } from "../../system/platform";
import type { WarmWorker } from "../../system/warm-worker";
import type { BrowserReply, BrowserRequest, Capture, Download, Need, PageJob } from "./protocol";

type PageTask = Task<{ offline?: boolean; from_address?: boolean }>;

type Call = (request: BrowserRequest) => Promise<BrowserReply>;

/** How often the worker is asked for new needs while downloads are under way. */
const POLL_MS = 10;

async function download({ id, url, headers, relay }: Need, task: PageTask): Promise<Download> {
  const result: Download = { id };
  if (task.options.offline) return result;
  const onFailure = (failure: FetchFailure): void => {
    result.failure = failure;
  };
  // An uploaded page can only read from a host, whatever the sandboxed side asks for.
  result.file = await task.fetch(url, { headers, onFailure, relay: task.options.from_address ? relay : undefined });
  return result;
}

function handOver(download: Download, worker: WarmWorker): Download {
  const { file } = download;
  if (!file) return download;
  return { ...download, file: { ...file, path: worker.give(file.path, `download-${crypto.randomUUID()}`) } };
}

/** Chromium has no network. Until the job is done, the server fetches what the operator allows, and hands it over. */
async function runJob(job: PageJob, task: PageTask, worker: WarmWorker, call: Call): Promise<void> {
  const underWay = new Set<Promise<unknown>>();
  const arrived: Download[] = [];
  let reply = await call({ start: job });
  while (!reply.isDone) {
    for (const need of reply.needs) {
      const fetching: Promise<unknown> = download(need, task).then((result) => {
        underWay.delete(fetching);
        arrived.push(result);
      });
      underWay.add(fetching);
    }
    if (arrived.length === 0) await Promise.race([...underWay, Bun.sleep(POLL_MS)]);
    reply = await call({ downloads: arrived.splice(0).map((result) => handOver(result, worker)) });
  }
}

/** Prints HTML pages, and takes pictures of them, in a warm Chromium. */
export function createChromiumEngine(
  context: EngineContext,
  settings: WarmSettings & { max_megapixels: number },
  fonts: Fonts,
): Engine<typeof CHROMIUM_OPERATIONS> {
  const workers = ownWorkers("browser", context, settings, fonts, {
    maxWorkers: context.placesWithQuickRoom ?? 0,
    warmUp: (worker) => worker.call({ reset: true } satisfies BrowserRequest),
  });

  function capturePage(task: PageTask, capture: Capture): Promise<void> {
    return workers.use(task.signal, async (worker, afterwards) => {
      const call: Call = (request) => worker.call<BrowserReply, WorkerEvent>(request, relayTo(task));
      afterwards(async () => void (await call({ reset: true })));
      const job: PageJob = {
        ...capture,
        page: { path: worker.give(task.input, "page"), name: task.inputName },
        assets: task.assets.map(({ path, name }, position) => ({ path: worker.give(path, `asset-${position}`), name })),
        output: join(worker.outbox, "output"),
        preserveMetadata: task.preserveMetadata,
        maxMegapixels: settings.max_megapixels,
      };
      await runJob(job, task, worker, call);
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
