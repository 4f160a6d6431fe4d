import { ConvertdError } from "../core/errors";
import { MB } from "../core/units";

/** Splits a stream at line feeds. A child cannot exhaust our memory by never sending one. */
export async function* lines(stream: AsyncIterable<Uint8Array>, maxLength = 16 * MB): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let pending = "";
  for await (const chunk of stream) {
    const parts = decoder.decode(chunk, { stream: true }).split("\n");
    parts[0] = pending + parts[0];
    pending = parts.pop() ?? "";
    yield* parts;
    if (pending.length > maxLength) throw new ConvertdError("limit_exceeded", "The engine's report is too long.");
  }
  if (pending) yield pending;
}
