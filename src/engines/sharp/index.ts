import { join } from "node:path";
import { type Engine, oneToOne } from "../../catalog/engine";
import { CONVERT_IMAGE, type SHARP_OPERATIONS } from "../../catalog/operations/sharp";
import type { ImageSource, ImageTarget } from "../../catalog/options/pictures";
import { MB } from "../../core/units";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import { ownWorkers, relayTo, type WorkerEvent } from "../../system/own-workers";
import { type ImageRequest, imageOptions } from "./job";

export type ImageSettings = WarmSettings & { max_megapixels: number };

/** Up to 32 MB is kept between jobs, instead of being returned and faulted in again page by page. */
const KEEP_FREED_MEMORY = { MALLOC_MMAP_THRESHOLD_: `${32 * MB}`, MALLOC_TRIM_THRESHOLD_: `${32 * MB}` };

export function createSharpEngine(context: EngineContext, settings: ImageSettings): Engine<typeof SHARP_OPERATIONS> {
  const pool = ownWorkers("image", context, settings, { env: KEEP_FREED_MEMORY });

  return {
    installed: async () => [],

    operations: {
      "sharp.convert": oneToOne(CONVERT_IMAGE, (task) =>
        pool.use(task.signal, async (worker) => {
          const name = `output.${task.target}`;
          const request: ImageRequest = {
            input: worker.give(task.input, `input.${task.source}`),
            output: join(worker.outbox, name),
            source: task.source as ImageSource,
            target: task.target as ImageTarget,
            options: imageOptions(task.options),
            preserveMetadata: task.preserveMetadata,
            maxMegapixels: settings.max_megapixels,
            threads: context.threads(),
          };
          await worker.call<null, WorkerEvent>(request, relayTo(task));
          worker.take(name, task.output);
        }),
      ),
    },

    close: () => pool.close(),
  };
}
