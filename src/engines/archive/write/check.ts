import type { Entry } from "../entry";
import type { Job, Target } from "../job";
import { list7z, listZip } from "../read/seven-zip";

type Totals = { files: number; folders: number; bytes: number };

/** Links count as files. Names that a listing shows alike, as it does a line break and "_", count once. */
async function totalsOf(entries: Iterable<Entry> | AsyncIterable<Entry>): Promise<Totals> {
  const names = new Set<string>();
  let folders = 0;
  let bytes = 0;
  for await (const { name, kind, size } of entries) {
    if (kind === "folder") folders++;
    else names.add(name.replace(/[\p{C}\\/]/gu, "_"));
    if (kind === "file") bytes += size;
  }
  return { files: names.size, folders, bytes };
}

/** Lists the zip or 7z that a program wrote, and warns if it holds less than the program was given. */
export async function checkResult(job: Job, target: Target, given: Iterable<Entry>): Promise<void> {
  const result = { ...job, input: job.output };
  const source = { ...target, name: "result" };
  const expected = await totalsOf(given);
  const found = await totalsOf(
    target.format === "zip" ? (await listZip(result, source)).entries : list7z(result, source),
  );
  const shortfalls = (["files", "folders", "bytes"] as const)
    .filter((unit) => found[unit] < expected[unit])
    .map((unit) => `${found[unit]} of ${expected[unit]} ${unit}`);
  if (shortfalls.length > 0) job.warn("content_missing", `The result holds only ${shortfalls.join(" and ")}.`);
}
