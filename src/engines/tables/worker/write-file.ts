import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

export const BATCH_LENGTH = 65_536;

async function* batched(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let batch = "";
  for await (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_LENGTH) continue;
    yield batch;
    batch = "";
  }
  yield batch;
}

export function writePieces(path: string, pieces: AsyncIterable<string>): Promise<void> {
  return pipeline(batched(pieces), createWriteStream(path));
}
