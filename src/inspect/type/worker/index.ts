import { answerRequests } from "../../../system/answer-requests";
import { libraryType } from "../library";
import { openProbe, type Probe } from "../probe";
import type { ByteRange, Question, WorkerReply, WorkerRequest } from "../worker-client";
import { compressedType } from "./compressed";
import { oleType } from "./ole";
import { rootElement } from "./xml";
import { zipAfterStub, zipType } from "./zip";

const ANSWERS: Record<Question, (probe: Probe) => Promise<string | undefined>> = {
  zip: zipType,
  zipAfterStub,
  ole: oleType,
  compressed: compressedType,
  library: (probe) => libraryType(probe.head),
  rootElement,
};

async function reply({ question, size, claims, blocks }: WorkerRequest): Promise<WorkerReply> {
  // Bytes that the request lacks read as empty. An answer that rests on such a read is dropped for a request for them.
  let needs: ByteRange | undefined;
  async function noteMissing(offset: number, length: number): Promise<Uint8Array> {
    needs ??= { offset, length };
    return new Uint8Array();
  }
  const given = blocks.map(({ start, base64 }) => ({ start, bytes: Buffer.from(base64, "base64") }));
  const answer = await ANSWERS[question](await openProbe({ size, read: noteMissing }, claims, given));
  return needs ? { needs } : { answer: answer ?? null };
}

/** The sandboxed half of type detection: all that parses or decompresses a file. */
export function runWorker(): Promise<void> {
  return answerRequests(reply);
}
