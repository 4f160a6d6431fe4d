import { mkdirSync, readdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { SECOND_MS } from "../core/units";
import { removeTree, type Scratch } from "../system/scratch";

export type JobFolder = { path: string; workDir: string };

export type JobFolders = {
  take(): JobFolder;
  /** Empties it. Only a folder that `holdsLittle` is emptied on the request thread, and kept. */
  giveBack(folder: JobFolder, holdsLittle: boolean): Promise<void>;
  close(): Promise<void>;
};

/** Making and removing two folders costs a small job more than all its SQL, so a run of jobs reuses them. */
export function jobFolders(scratch: Scratch): JobFolders {
  const spare: JobFolder[] = [];
  let timer: Timer | undefined;
  async function close(): Promise<void> {
    clearTimeout(timer);
    await Promise.allSettled(spare.splice(0).map(({ path }) => removeTree(path)));
  }
  return {
    close,
    take() {
      const reused = spare.pop();
      if (reused) return reused;
      const path = scratch.create("job");
      mkdirSync(join(path, "work"));
      return { path, workDir: join(path, "work") };
    },
    async giveBack(folder, holdsLittle) {
      if (!holdsLittle || readdirSync(folder.workDir).length > 0) return removeTree(folder.path);
      for (const name of readdirSync(folder.path)) if (name !== "work") unlinkSync(join(folder.path, name));
      spare.push(folder);
      clearTimeout(timer);
      timer = setTimeout(close, SECOND_MS / 4).unref();
    },
  };
}
