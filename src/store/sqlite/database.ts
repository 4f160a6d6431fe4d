import { EventEmitter } from "node:events";
import { type FileHandle, open } from "node:fs/promises";
import { groupFlush } from "../../core/group-flush";
import type { Database, Topic, Transaction } from "../database";
import { asOutage, type Connection, openConnection, queriesOn } from "./connection";

/**
 * With `synchronous = full`, SQLite would flush the log on the thread that answers requests, once per commit.
 * This flushes the same file off that thread, and commits that arrive during one flush share the next.
 */
function logFlusher(path: string): { flush(): Promise<void>; close(): Promise<void> } {
  let file: FileHandle | undefined;
  const flush = groupFlush(async () => {
    file ??= await open(`${path}-wal`, "r");
    await file.datasync();
  });
  return { flush, close: async () => void (file && (await flush().finally(() => file?.close()))) };
}

export function sqliteDatabase(writer: Connection): Database {
  const reader = openConnection(writer.name);
  // The kernel caches the file too, so the default of 16 MB a connection would only show up as growth.
  for (const connection of [reader, writer]) connection.pragma("cache_size = -2000");
  const db = queriesOn(writer);
  const flusher = logFlusher(writer.name);
  const events = new EventEmitter().setMaxListeners(0);
  const [begin, commit] = [writer.prepare("begin immediate"), writer.prepare("commit")];
  let previous: Promise<unknown> = Promise.resolve();

  async function transact<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    const notices: [Topic, string][] = [];
    let result: Result;
    try {
      begin.run();
      const notify: Transaction["notify"] = (...notice) => void notices.push(notice);
      // The row is the queue's entry, so its family only needs waking.
      result = await work({ db, notify, dispatch: (job) => notify("queued", job.family) });
      commit.run();
    } catch (error) {
      if (writer.inTransaction) writer.exec("rollback");
      throw asOutage(error);
    }
    for (const [topic, payload] of notices) events.emit(topic, payload);
    return result;
  }

  function writeLightly<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    const result = previous.then(() => transact(work));
    previous = result.catch(() => undefined);
    return result;
  }

  return {
    reader: queriesOn(reader),
    writeLightly,

    async write(work) {
      const result = await writeLightly(work);
      await flusher.flush().catch((error) => Promise.reject(asOutage(error)));
      return result;
    },

    listen(topic, listener) {
      events.on(topic, listener);
      return () => void events.off(topic, listener);
    },

    async close() {
      await previous;
      await flusher.close();
      reader.close();
      writer.close();
    },
  };
}
