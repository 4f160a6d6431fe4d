import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeTree } from "../../src/system/scratch";

const root = mkdtempSync(join(tmpdir(), "convertd-test-"));
const cleanUps = [];

/** A new folder that is removed when the test run ends. */
export const tempDir = (prefix = "t") => mkdtempSync(join(root, `${prefix}-`));

export const inputPath = (name) => join(import.meta.dir, "../inputs", name);

/** Runs when the whole test run ends, for what several test files share. */
export const atEnd = (cleanUp) => cleanUps.push(cleanUp);

export async function endRun() {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  await removeTree(root);
}
