import { repeat } from "../../core/repeat";
import { SECOND_MS } from "../../core/units";
import type { Connection } from "./connection";

/** Calls back soon after another process, such as an admin command, has committed. Returns how to stop. */
export function watchOtherWriters(writer: Connection, onCommit: () => void): () => Promise<void> {
  // The number changes only with the commits of other connections.
  let known: unknown;
  async function look(): Promise<void> {
    const version = writer.pragma("data_version", { simple: true });
    if (version !== known) onCommit();
    known = version;
  }
  // The next look makes up for one that fails.
  return repeat(SECOND_MS, look, () => undefined);
}
