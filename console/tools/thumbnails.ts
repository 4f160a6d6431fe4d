import { api } from "../api";

/** A file, with what opens it. */
export type Source = { fileId: string; password?: string };

/** `total` is the file's number of pages. Each picture is a WebP in base64. */
type Batch = { total: number; pictures: string[] };

type Asked = { answer: Promise<Batch | undefined>; askers: AbortSignal[] };

const BATCH_PAGES = 12;
const MOST_BATCHES_KEPT = 500;

const batches = new Map<string, Asked>();
let lastInLine: Promise<unknown> = Promise.resolve();

/**
 * Asks for one batch at a time. One that nobody wants any more when its turn comes is not asked for, so a quick
 * scroll to the end of a long file draws only the end.
 */
function batchOf(source: Source, first: number, count: number, signal: AbortSignal): Promise<Batch | undefined> {
  const { fileId, password } = source;
  const key = JSON.stringify([fileId, password, first, count]);
  const known = batches.get(key);
  known?.askers.push(signal);
  if (known) return known.answer;

  const askers = [signal];
  async function ask(): Promise<Batch | undefined> {
    let batch: Batch | undefined;
    try {
      if (askers.every(({ aborted }) => aborted)) return undefined;
      batch = await api<Batch>("POST", `files/${fileId}/pages`, { first, count, password });
      return batch;
    } finally {
      if (!batch) batches.delete(key);
    }
  }
  const answer = lastInLine.then(ask, ask);
  lastInLine = answer;
  batches.set(key, { answer, askers });
  for (const oldest of [...batches.keys()].slice(0, -MOST_BATCHES_KEPT)) batches.delete(oldest);
  return answer;
}

/** The first page alone, which also proves the password and counts the pages. */
export async function coverOf(source: Source, signal: AbortSignal): Promise<Batch | undefined> {
  return batchOf(source, 1, 1, signal);
}

export async function pictureOf(source: Source, page: number, signal: AbortSignal): Promise<string | undefined> {
  const offset = (page - 1) % BATCH_PAGES;
  return (await batchOf(source, page - offset, BATCH_PAGES, signal))?.pictures[offset];
}
