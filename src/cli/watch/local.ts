import { openLocal } from "../../app/local";
import { note } from "../files/report";
import { isCrash } from "./blame";
import type { Converter } from "./context";

/** As many as a server gives a job. */
const ATTEMPTS = 3;

export async function openLocalConverter(configPath: string | undefined): Promise<Converter> {
  const runner = await openLocal(configPath, note);
  return {
    parallel: runner.parallel,
    catalog: runner.catalog,
    async run(_entry, task, _folder, watcher) {
      for (let attempt = 1; ; attempt++) {
        try {
          return await runner.run(task, watcher);
        } catch (error) {
          if (!isCrash(error) || attempt === ATTEMPTS) throw error;
        }
      }
    },
    release: async () => undefined,
    [Symbol.asyncDispose]: runner[Symbol.asyncDispose],
  };
}
