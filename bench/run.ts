// npm run bench [-- NAME...] prints the table of docs/performance.md.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { compression } from "./compress";
import { type Bench, CONVERSION_BENCHES } from "./conversions";
import { crowd } from "./crowd";
import { JOB_BENCHES } from "./jobs";
import { listScaling } from "./lists";
import { imagesInRuns } from "./many-files";
import { markdownScaling } from "./markdown";
import { formatRow } from "./measure";
import { MEDIA_BENCHES } from "./media";
import { recognition } from "./ocr";
import { PHOTO_BENCHES } from "./photos";
import { queueScaling } from "./queue";
import { SERVER_BENCHES } from "./server";
import { startService } from "./service";
import { TABLE_BENCHES } from "./tables";
import { WEB_BENCHES } from "./web";

const BENCHES: Record<string, Bench> = {
  ...CONVERSION_BENCHES,
  ...PHOTO_BENCHES,
  ...MEDIA_BENCHES,
  ...JOB_BENCHES,
  ...TABLE_BENCHES,
  ...WEB_BENCHES,
  ...SERVER_BENCHES,
  compress: compression,
  crowd,
  run: imagesInRuns,
  markdown: markdownScaling,
  ocr: recognition,
  queue: queueScaling,
  lists: listScaling,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES);

sharp.cache(false);
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}\n`);
console.log("| Work; baseline | convertd | Baseline | Ratio | Goal |\n| --- | --- | --- | --- | --- |");
for (const argument of names) {
  const [name = "", ...choices] = argument.split(":");
  const bench = BENCHES[name];
  if (!bench) throw new Error(`There is no benchmark ${name}. Choose from ${Object.keys(BENCHES).join(", ")}.`);
  // Not in the temporary folder, which is often memory, where a flush costs nothing.
  const folder = mkdtempSync("/var/tmp/convertd-bench-");
  try {
    await using service = await startService(folder);
    const rows = await bench(service.client, (file) => join(folder, file), choices);
    for (const row of rows) console.log(formatRow(row));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
