import { join } from "node:path";
import { createTypeDetector, type TypeDetector } from "../inspect/type";
import { openSandbox } from "../system/sandbox";
import { openScratch, removeTree } from "../system/scratch";
import { temporaryFolder } from "./doctor/workspace";

/**
 * Type detection for a command, which may run with `--server` and so with no config. It uses the sandbox wherever
 * there is one. The sandbox and a temporary folder are set up only if a file needs the worker.
 */
export function createLocalDetector(): TypeDetector {
  let folder: string | undefined;
  const detector = createTypeDetector(async () => {
    const sandbox = await openSandbox("auto", []);
    folder = await temporaryFolder("convertd-");
    return { sandbox, scratch: await openScratch(join(folder, "scratch")) };
  });
  return {
    detectType: detector.detectType,
    async [Symbol.asyncDispose]() {
      await detector[Symbol.asyncDispose]();
      if (folder) await removeTree(folder);
    },
  };
}
