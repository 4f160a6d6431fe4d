import type { Config } from "../../config/schema";
import { messageOf } from "../../core/errors";
import { SECOND_MS } from "../../core/units";
import { openRequest } from "../../worker/outgoing-request";

/** `ca` is the text of `ca_file`. */
export type ProviderSettings = Config["oidc"] & { ca: string | undefined };

type Request = { method: string; headers: Record<string, string>; body?: unknown };

export type ProviderFetch = (url: string, request: Request) => Promise<Response>;

const MAX_ANSWER_BYTES = 2 ** 20;

async function readAll(body: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) throw new Error("its answer is over 1 MB");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/**
 * Stands in for `fetch`, which would follow HTTP_PROXY and read an answer of any size. All requests made through one
 * of these share one deadline, so a sign-in never takes longer than the config says.
 */
export function providerFetch({ ca, timeout_seconds }: ProviderSettings): ProviderFetch {
  const signal = AbortSignal.timeout(Math.ceil(timeout_seconds * SECOND_MS));
  return async (url, { method, headers, body }) => {
    try {
      // The library sends only forms.
      const form = body ? Buffer.from(String(body)) : undefined;
      using answer = await openRequest(url, { method, headers, body: form, signal, ca });
      return new Response((await readAll(answer.body)) || null, { status: answer.status, headers: answer.headers });
    } catch (error) {
      const why = signal.aborted ? `no answer within oidc.timeout_seconds (${timeout_seconds})` : messageOf(error);
      throw new Error(`${method} ${url} failed: ${why}`);
    }
  };
}
