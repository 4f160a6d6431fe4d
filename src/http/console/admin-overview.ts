import { Type } from "@sinclair/typebox";
import type { OwnedJob, Weaknesses } from "../../core/console-store";
import { HOUR_MS } from "../../core/units";
import { runningSeconds } from "../../service/admin-jobs";
import { instant, instantOrNull } from "../api/views";
import { type Endpoint, endpoint } from "../endpoint";

const CHART_STEPS = 24;
const QUEUE_ROWS = 100;
const FAILURE_ROWS = 20;

/** `name` is null on a single machine. */
export type NodeWeaknesses = Weaknesses & { name: string | null };

/** What the admin pages show of the installation. The HTTP layer cannot find it out itself. */
export type Diagnosis = { weaknesses(): Promise<NodeWeaknesses[]>; runDoctor(): Promise<unknown[]> };

function jobView({ job, account, inputBytes }: OwnedJob): Record<string, unknown> {
  return {
    id: job.id,
    account,
    account_id: job.accountId,
    status: job.status,
    worker_type: job.family,
    file_name: job.inputs[0]?.name ?? null,
    file_count: job.inputs.length,
    size_bytes: inputBytes,
    source_format: job.inputs[0]?.mime,
    target_format: job.steps.map((step) => (step.op === "convert" ? step.to : step.op)).join(", "),
    progress_pct: job.progress,
    attempt_count: job.attempts,
    queued_at: instant(job.queuedAt),
  };
}

function failureView(failed: OwnedJob): Record<string, unknown> {
  const { errorCode, errorMessage, completedAt } = failed.job;
  return {
    ...jobView(failed),
    error_code: errorCode,
    error_message: errorMessage,
    failed_at: instantOrNull(completedAt),
  };
}

export function overviewEndpoints({ weaknesses, runDoctor }: Diagnosis): Endpoint[] {
  // The doctor runs every engine, so admins who ask at once share one run.
  let doctorRun: Promise<unknown[]> | undefined;
  return [
    endpoint({
      method: "GET",
      path: "/queue",
      operation: "getQueue",
      summary: "What is running and waiting",
      status: 200,
      errors: [],
      async handle({ context: { store } }) {
        const families = (await store.jobs.load()).map(({ oldestQueuedAt, ...load }) => ({
          ...load,
          oldest_queued_at: instantOrNull(oldestQueuedAt),
        }));
        const items = (await store.overview.unfinished(QUEUE_ROWS)).map((found) => ({
          ...jobView(found),
          running_seconds: runningSeconds(found.job, Date.now()),
        }));
        const nodes = await weaknesses();
        const causesOf = (kind: keyof Weaknesses): { node: string | null; cause: string }[] =>
          nodes.flatMap(({ name, [kind]: cause }) => (cause === null ? [] : [{ node: name, cause }]));
        const unsandboxed = causesOf("unsandboxed");
        const sandbox_warning = unsandboxed[0]?.cause ?? null;
        return { families, items, unscanned: causesOf("unscanned"), unsandboxed, sandbox_warning };
      },
    }),

    endpoint({
      method: "GET",
      path: "/failures",
      operation: "listFailures",
      summary: "The jobs that failed last, of any account",
      status: 200,
      errors: [],
      handle: async ({ context }) => ({
        items: (await context.store.overview.failures(FAILURE_ROWS)).map(failureView),
      }),
    }),

    endpoint({
      method: "GET",
      path: "/stats",
      operation: "getStats",
      summary: "Conversions that ended, in 24 steps",
      query: Type.Object({
        hours: Type.Optional(Type.Integer({ minimum: 1, maximum: 720, expected: "from 1 to 720" })),
      }),
      status: 200,
      errors: [],
      async handle({ context, query }) {
        const stepMs = ((query.hours ?? 24) * HOUR_MS) / CHART_STEPS;
        const first = Math.floor(Date.now() / stepMs) - CHART_STEPS + 1;
        const endings = await context.store.overview.endings(first * stepMs, stepMs);
        const total = (rows: typeof endings): number => rows.reduce((sum, { count }) => sum + count, 0);
        const steps = Array.from({ length: CHART_STEPS }, (_, index) => {
          const countOf = (status: string): number =>
            total(endings.filter((row) => row.step === first + index && row.status === status));
          return {
            at: instant((first + index) * stepMs),
            completed: countOf("completed"),
            failed: countOf("failed"),
            cancelled: countOf("cancelled"),
          };
        });
        const byCode = Map.groupBy(
          endings.filter(({ errorCode }) => errorCode),
          ({ errorCode }) => errorCode,
        );
        return {
          steps,
          failures: [...byCode].map(([code, rows]) => ({ code, count: total(rows) })).sort((a, b) => b.count - a.count),
        };
      },
    }),

    endpoint({
      method: "GET",
      path: "/missing-packages",
      operation: "listMissingPackages",
      summary: "What to install for each step",
      status: 200,
      errors: [],
      handle: async ({ context }) => context.catalog.missingPackages(),
    }),

    endpoint({
      method: "POST",
      path: "/doctor",
      operation: "runDoctor",
      summary: "Run the doctor",
      status: 200,
      errors: [],
      async handle({ liftIdleTimeout }) {
        liftIdleTimeout();
        doctorRun ??= runDoctor().finally(() => {
          doctorRun = undefined;
        });
        return { findings: await doctorRun };
      },
    }),
  ];
}
