import { join } from "node:path";
import { createTypeDetector } from "../../src/inspect/type";
import { openSandbox } from "../../src/system/sandbox";
import { openScratch } from "../../src/system/scratch";
import { atEnd, tempDir } from "../support/folders";

/** A detector with the real sandbox. `workers` lists those that it starts, and `change` may alter each launch. */
export async function detectorRig(change = (launch) => launch) {
  const real = await openSandbox("auto", []);
  const scratch = await openScratch(join(tempDir("types"), "scratch"));
  const workers = [];
  function start(launch, limits) {
    workers.push(real.start(change(launch, workers.length), limits));
    return workers.at(-1);
  }
  const detector = createTypeDetector(async () => ({ sandbox: { ...real, start }, scratch }));
  atEnd(() => detector[Symbol.asyncDispose]());
  return { detectType: detector.detectType, workers };
}
