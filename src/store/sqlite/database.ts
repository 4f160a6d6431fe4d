import { EventEmitter } from "node:events";
import { type FileHandle, open } from "node:fs/promises";
import type { Database, Topic, Transaction } from "../database";
import { asOutage, type Connection, openConnection, queriesOn } from "./connection";

/**
 * With `synchronous = full`, SQLite would flush the log on the thread that answers requests, once per commit.
 * This flushes the same file off that thread, and commits that arrive during one flush share the next.
 */
function logFlusher(path: string): { flush(): Promise<void>; close(): Promise<void> } {
  let file: FileHandle | undefined;
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return {
    flush() {
      waiting ??= running.then(async () => {
        waiting = undefined;
        file ??= await open(`${path}-wal`, "r");
        await file.datasync();
      });
      running = waiting.catch(() => undefined);
      return waiting;
    },
    async close() {
      await running;
      await file?.close();
    },
  };
}

export function sqliteDatabase(writer: Connection): Database {
  const reader = openConnection(writer.name);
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
      result = await work({ db, notify: (topic, payload) => void notices.push([topic, payload]) });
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
