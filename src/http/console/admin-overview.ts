import { Type } from "@sinclair/typebox";
import type { AuditEntry } from "../../core/records";
import { HOUR_MS } from "../../core/units";
import { instant, instantOrNull } from "../api/views";
import { streamResponse } from "../downloads";
import { type Endpoint, endpoint } from "../endpoint";

const CHART_STEPS = 24;
const QUEUE_ROWS = 100;
const AUDIT_ROWS = 50;

/** What the admin pages show of the installation. The HTTP layer cannot find it out itself. */
export type Diagnosis = { sandboxWeakness: string | null; runDoctor(): Promise<unknown[]> };

/** Quotes the text, and puts an apostrophe before anything that a spreadsheet would run. */
function csvCell(text: string): string {
  return `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

async function* auditLines(entries: AsyncIterable<AuditEntry>, asCsv: boolean): AsyncGenerator<Uint8Array> {
  if (asCsv) yield Buffer.from("at,event,account,details\r\n");
  for await (const { at, event, account, details } of entries) {
    const cells = [instant(at), event, account ?? "", JSON.stringify(details)];
    yield Buffer.from(
      asCsv
        ? `${cells.map(csvCell).join(",")}\r\n`
        : `${JSON.stringify({ at: instant(at), event, account, ...details })}\n`,
    );
  }
}

export function overviewEndpoints({ sandboxWeakness, runDoctor }: Diagnosis): Endpoint[] {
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
        const items = (await store.overview.unfinished(QUEUE_ROWS)).map(({ job, account }) => ({
          id: job.id,
          account,
          status: job.status,
          worker_type: job.family,
          source_format: job.inputs[0]?.mime,
          target_format: job.steps.map((step) => (step.op === "convert" ? step.to : step.op)).join(", "),
          progress_pct: job.progress,
          attempt_count: job.attempts,
          queued_at: instant(job.queuedAt),
        }));
        return { families, items, sandbox_warning: sandboxWeakness };
      },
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

    endpoint({
      method: "GET",
      path: "/audit",
      operation: "listAudit",
      summary: "The audit log, newest first",
      query: Type.Object({
        cursor: Type.Optional(Type.String({ pattern: "^[0-9a-f-]{36}$", expected: "a next_cursor" })),
      }),
      status: 200,
      errors: [],
      async handle({ context, query }) {
        const rows = await context.store.overview.audit(query.cursor, AUDIT_ROWS + 1);
        const items = rows.slice(0, AUDIT_ROWS).map((entry) => ({ ...entry, at: instant(entry.at) }));
        return { items, next_cursor: rows.length > AUDIT_ROWS ? items.at(-1)?.id : null };
      },
    }),

    endpoint({
      method: "GET",
      path: "/audit/export",
      operation: "exportAudit",
      summary: "The whole audit log, oldest first",
      query: Type.Object({
        format: Type.Optional(Type.String({ pattern: "^(csv|jsonl)$", expected: "csv or jsonl" })),
      }),
      status: 200,
      errors: [],
      async handle({ context, query: { format = "csv" } }) {
        const asCsv = format === "csv";
        return streamResponse(
          context.log,
          auditLines(context.store.audit.entries(), asCsv),
          `audit.${format}`,
          asCsv ? "text/csv; charset=utf-8" : "application/jsonl",
        );
      },
    }),
  ];
}
