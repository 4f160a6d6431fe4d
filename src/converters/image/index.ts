import { join } from "node:path";
import type { ImageSource, ImageTarget } from "../../catalog/routes/image";
import type { Converter } from "../../catalog/task";
import { MB } from "../../core/units";
import { ownProgram } from "../../system/platform";
import { createWarmPool } from "../../system/warm-pool";
import type { ConverterContext, WarmSettings } from "../context";
import { type ImageEvent, type ImageRequest, imageOptions } from "./job";

export type ImageSettings = WarmSettings & { max_megapixels: number };

/** Up to 32 MB is kept between jobs, instead of being returned and faulted in again page by page. */
const KEEP_FREED_MEMORY = { MALLOC_MMAP_THRESHOLD_: `${32 * MB}`, MALLOC_TRIM_THRESHOLD_: `${32 * MB}` };

export function createImageConverter(context: ConverterContext, settings: ImageSettings): Converter {
  const { command, read } = ownProgram();
  const pool = createWarmPool({
    name: "The image engine",
    launcher: context.launcher,
    scratch: context.scratch,
    jobsPerWorker: settings.jobs_per_worker,
    idleSeconds: settings.idle_seconds,
    launch: ({ home }) => ({
      command: [...command, "image-worker"],
      read,
      // Unpacked libraries, the font cache and libvips's spill files then go when the worker does.
      // Without the arena limit, glibc keeps what each of libvips's threads has freed.
      env: { HOME: home, TMPDIR: home, MALLOC_ARENA_MAX: "2", ...KEEP_FREED_MEMORY },
    }),
  });

  return {
    engines: async () => [],

    convert: (task) =>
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
        await worker.call<null, ImageEvent>(request, (event) => {
          if ("progress" in event) task.progress(event.progress);
          else task.warn(event.warning.code, event.warning.message);
        });
        worker.take(name, task.output);
      }),

    close: () => pool.close(),
  };
}
