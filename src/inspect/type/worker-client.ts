import type { FormatId } from "../../catalog/formats";
import { asConvertdError, ConvertdError, hasCode } from "../../core/errors";
import { createFairQueue, type FairQueue, type Turn } from "../../core/fair-queue";
import { SECOND_MS } from "../../core/units";
import { measureMachine } from "../../system/machine";
import { ownProgram } from "../../system/platform";
import { outsideJob } from "../../system/priority";
import { limitedTo, type Sandbox } from "../../system/sandbox";
import type { Scratch } from "../../system/scratch";
import { createWarmPool, type WarmPool } from "../../system/warm-pool";
import { type FileType, isFileType } from "./media-types";
import type { Probe } from "./probe";

const LIMITS = { memoryMb: 512, fileSizeMb: 1 };
const LEAST_WORKERS = 2;
const MOST_WORKERS = 4;
const REQUESTS_PER_WORKER = 5000;
const IDLE_SECONDS = 60;
/** How long workers may spend on one file. Waiting for a worker or for the file's bytes does not count. */
const WORK_LIMIT_MS = 30 * SECOND_MS;

export type TypeQuestion = "zip" | "zipAfterStub" | "ole" | "compressed" | "library";
export type Question = TypeQuestion | "rootElement";

/** A question, with all that has been read of the file. */
export type WorkerRequest = {
  question: Question;
  size: number;
  claims: readonly FormatId[];
  blocks: { start: number; base64: string }[];
};

export type ByteRange = { offset: number; length: number };

export type WorkerReply = { answer: string | null } | { needs: ByteRange };

export type WorkerPlace = { sandbox: Sandbox; scratch: Scratch };

export type WorkerClient = {
  askType(question: TypeQuestion, probe: Probe): Promise<FileType | undefined>;
  /** The name of the first element: "" if the text is not markup, and null if it ends before any element. */
  askRootElement(probe: Probe): Promise<string | null>;
};

export type TypeWorkers = {
  /** A client whose questions wait in this turn. */
  clientFor(turn: Turn): WorkerClient;
  close(): Promise<void>;
};

function createPool({ sandbox, scratch }: WorkerPlace): WarmPool {
  const { command, read } = ownProgram();
  return createWarmPool({
    name: "The type worker",
    launcher: limitedTo(sandbox, LIMITS),
    scratch,
    jobsPerWorker: REQUESTS_PER_WORKER,
    idleSeconds: IDLE_SECONDS,
    launch: () => ({ command: [...command, "type-worker"], read }),
  });
}

/** A guess could pass a file under a wrong type, or delete a good upload as a mismatch, so a failure stays a failure. */
function undetected(cause: unknown): ConvertdError {
  const known = asConvertdError(cause);
  if (hasCode(known, "storage_unavailable")) return known;
  const message = "The file's type is not known, because the process that reads it failed. Try again.";
  return new ConvertdError("internal_error", message, { cause });
}

function requestFor(question: Question, { size, claims, blocks }: Probe): WorkerRequest {
  const encoded = blocks.map(({ start, bytes }) => ({ start, base64: bytes.toString("base64") }));
  return { question, size, claims, blocks: encoded };
}

/**
 * Asks sandboxed workers about files that they cannot open. A worker either answers or names a range that it needs,
 * and is then asked afresh with that range added. So it keeps nothing between requests, and never waits for storage.
 */
export function createTypeWorkers(openPlace: () => Promise<WorkerPlace>): TypeWorkers {
  let workers: { pool: Promise<WarmPool>; queue: FairQueue } | undefined;

  function openWorkers(): NonNullable<typeof workers> {
    const slots = Math.min(Math.max(measureMachine().cores, LEAST_WORKERS), MOST_WORKERS);
    // The spare worker starts only when other accounts keep the usual ones busy.
    const queue = createFairQueue({ slots, spareSlots: 1, perAccount: slots });
    return { pool: openPlace().then(createPool), queue };
  }

  async function ask(turn: Turn, question: Question, probe: Probe): Promise<string | null> {
    workers ??= openWorkers();
    const { queue } = workers;
    const pool = await workers.pool;
    let remainingMs = WORK_LIMIT_MS;

    async function call(): Promise<WorkerReply> {
      const started = Date.now();
      try {
        const timeout = AbortSignal.timeout(Math.max(0, remainingMs));
        return await outsideJob(() =>
          pool.use(timeout, (worker) => worker.call<WorkerReply>(requestFor(question, probe))),
        );
      } finally {
        remainingMs -= Date.now() - started;
      }
    }

    /** A worker can die for a reason other than this file, such as a machine short of memory. */
    async function callWithRetry(): Promise<WorkerReply> {
      try {
        return await call().catch((error) => (hasCode(error, "engine_failed") ? call() : Promise.reject(error)));
      } catch (error) {
        throw undetected(error);
      }
    }

    for (;;) {
      const reply = await queue.run(turn, "small", callWithRetry);
      if ("answer" in reply) return reply.answer;
      const { offset, length } = reply.needs;
      const blocksBefore = probe.blocks.length;
      if (Number.isSafeInteger(offset) && Number.isSafeInteger(length)) await probe.read(offset, length);
      // The probe's allowance of reads is what ends this loop, whatever a worker asks for.
      if (probe.blocks.length === blocksBefore) throw undetected("The worker asked for bytes that it may not have.");
    }
  }

  const clientFor = (turn: Turn): WorkerClient => ({
    async askType(question, probe) {
      const answer = await ask(turn, question, probe);
      if (answer === null && (question === "library" || question === "zipAfterStub")) return undefined;
      if (typeof answer === "string" && isFileType(answer)) return answer;
      throw undetected("The worker's answer is not a type.");
    },

    askRootElement: (probe) => ask(turn, "rootElement", probe),
  });

  return {
    clientFor,
    async close() {
      const pool = await workers?.pool.catch(() => undefined);
      await pool?.close();
    },
  };
}
