import { writeFile } from "node:fs/promises";
import type { Bookmark } from "../../../../catalog/options/bookmarks";
import { ConvertdError } from "../../../../core/errors";
import type { WorkerJob } from "../../../../system/own-workers";
import { namedDestinations } from "../../worker/destinations";
import type { Dict, Objects, Value } from "../../worker/objects";
import { loadObjects } from "../../worker/rewrite";
import { numberIn } from "../../worker/streams";
import { textOf } from "../../worker/strings";

const DEEPEST_BOOKMARK = 500;

export function bookmarksOf(objects: Objects): Bookmark[] {
  const { dict, list, resolve } = objects;
  const named = namedDestinations(objects);
  const numbers = new Map<Value | undefined, number>(objects.pages.map((page, at) => [page, at + 1]));
  const seen = new Set<Dict>();

  function pageOf(item: Dict): number {
    const action = dict(item["/A"]);
    const target = resolve(item["/Dest"] ?? (resolve(action?.["/S"]) === "/GoTo" ? action?.["/D"] : undefined));
    const destination = typeof target === "string" ? named.get(target) : target;
    const [page] = list(dict(destination)?.["/D"] ?? destination);
    // Some programs write the page's position, from 0, and viewers follow that too.
    return numbers.get(objects.pages[numberIn(objects, page) ?? -1] ?? page) ?? 0;
  }
  function below(parent: Dict | undefined, depth: number): Bookmark[] {
    if (depth > DEEPEST_BOOKMARK)
      throw new ConvertdError("corrupt_input", "The PDF's bookmarks are nested too deeply.");
    const level: Bookmark[] = [];
    for (let item = dict(parent?.["/First"]); item && !seen.has(item); item = dict(item["/Next"])) {
      seen.add(item);
      level.push({ title: textOf(resolve(item["/Title"])), page: pageOf(item), children: below(item, depth + 1) });
    }
    return level;
  }
  return below(dict(objects.catalog["/Outlines"]), 0);
}

export async function readBookmarks(job: WorkerJob, _args: null): Promise<void> {
  const bookmarks = bookmarksOf(await loadObjects(job.input, job.folder));
  await writeFile(job.output, `${JSON.stringify(bookmarks)}\n`);
}
