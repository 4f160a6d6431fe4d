import { asConvertdError, messageOf } from "../core/errors";
import { lines } from "./lines";
import type { WorkerError, WorkerMessage } from "./warm-worker";

function describe(error: unknown): WorkerError {
  const known = asConvertdError(error);
  // The text of an unforeseen error is a library's own, which is for the log.
  if (!known) return { code: "engine_failed", message: "The engine failed on this file.", cause: messageOf(error) };
  const cause = known.cause === undefined ? undefined : messageOf(known.cause);
  return { code: known.code, message: known.message, cause, stage: known.details.stage };
}

/** The worker's side of a warm pool: answers requests one at a time until its input closes. */
export async function answerRequests<Request, Event>(
  handle: (request: Request, emit: (event: Event) => void) => Promise<unknown>,
): Promise<void> {
  const send = (message: WorkerMessage): void => void process.stdout.write(`${JSON.stringify(message)}\n`);
  for await (const line of lines(Bun.stdin.stream())) {
    try {
      send({ result: (await handle(JSON.parse(line), (event) => send({ event }))) ?? null });
    } catch (error) {
      send({ error: describe(error) });
    }
  }
}
