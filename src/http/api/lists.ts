import type { Static } from "@sinclair/typebox";
import type { JobFilter, PageRequest } from "../../core/store";
import type { Caller } from "../../service/context";
import { type Call, type Endpoint, endpoint } from "../endpoint";
import * as schemas from "./schemas";
import { conversionView, fileView, instant, instantOrNull, jobView } from "./views";

const DEFAULT_LIMIT = 50;

type Paging = { limit?: number; cursor?: string };

/** Asks for one row more than the page holds, which tells whether there is another page. */
async function page<Row, View extends { id: string }>(
  caller: Caller,
  { limit = DEFAULT_LIMIT, cursor }: Paging,
  list: (request: PageRequest) => Promise<Row[]>,
  view: (row: Row) => View | Promise<View>,
): Promise<{ items: View[]; next_cursor: string | null }> {
  const rows = await list({ accountId: caller.account.id, before: cursor, limit: limit + 1, hungUp: caller.hungUp });
  const items = await Promise.all(rows.slice(0, limit).map(view));
  return { items, next_cursor: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
}

const MAX_FILES_ON_PAGE = 2000;

/** One job can have 10,000 outputs, so jobs are read one at a time, and a page that lists many files ends early. */
async function jobPage({ context, caller, baseUrl }: Call, filter: JobFilter): Promise<Static<typeof schemas.JobPage>> {
  const ids = await context.store.jobs.listIds({ ...filter, limit: filter.limit + 1, hungUp: caller.hungUp });
  const items: Static<typeof schemas.Job>[] = [];
  let files = 0;
  for (const [index, id] of ids.entries()) {
    if (index === filter.limit || files >= MAX_FILES_ON_PAGE) return { items, next_cursor: ids[index - 1] };
    const found = await context.store.jobs.get(id);
    // A job may have moved on since it was listed.
    if (!found || (filter.status && found.job.status !== filter.status)) continue;
    items.push(await jobView(context, found, baseUrl));
    files += found.job.inputs.length + found.job.assets.length + found.outputs.length;
  }
  return { items, next_cursor: null };
}

export const LISTS: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/conversions",
    operation: "listConversions",
    summary: "The account's conversions, newest first",
    query: schemas.ConversionQuery,
    status: 200,
    reply: schemas.ConversionPage,
    errors: [],
    handle({ context, caller, query, baseUrl }) {
      const {
        status,
        name,
        worker_type: family,
        target_format: target,
        input_file_id: inputFileId,
        bulk_id: bulkId,
      } = query;
      const filter = { kind: "conversion" as const, status, name, family, target, inputFileId, bulkId };
      return page(
        caller,
        query,
        (request) => context.store.jobs.list({ ...request, ...filter }),
        (found) => conversionView(context, found, baseUrl),
      );
    },
  }),

  endpoint({
    method: "GET",
    path: "/jobs",
    operation: "listJobs",
    summary: "The account's jobs, newest first",
    query: schemas.JobQuery,
    status: 200,
    reply: schemas.JobPage,
    errors: [],
    handle(call) {
      const { status, tag, name, worker_type: family, input_file_id: inputFileId, cursor, limit } = call.query;
      const paging = { accountId: call.caller.account.id, before: cursor, limit: limit ?? DEFAULT_LIMIT };
      return jobPage(call, { ...paging, kind: "job", status, tag, name, family, inputFileId });
    },
  }),

  endpoint({
    method: "GET",
    path: "/files",
    operation: "listFiles",
    summary: "The account's uploads and outputs, newest first",
    query: schemas.FileQuery,
    status: 200,
    reply: schemas.FilePage,
    errors: [],
    handle({ context, caller, query }) {
      const filter = { mime: query.mime_type, name: query.name, now: Date.now() };
      return page(caller, query, (request) => context.store.files.list({ ...request, ...filter }), fileView);
    },
  }),

  endpoint({
    method: "GET",
    path: "/webhook-deliveries",
    operation: "listDeliveries",
    summary: "The log of the account's webhooks, newest first",
    query: schemas.DeliveryQuery,
    status: 200,
    reply: schemas.DeliveryPage,
    errors: [],
    handle: ({ context, caller, query }) =>
      page(
        caller,
        query,
        (request) => context.store.deliveries.list({ ...request, status: query.status, subjectId: query.subject_id }),
        ({ id, subjectId, event, url, status, attempts, nextAt, createdAt }) => ({
          id,
          subject_id: subjectId,
          event,
          url,
          status,
          attempts: attempts.map((attempt) => ({ ...attempt, at: instant(attempt.at) })),
          next_attempt_at: instantOrNull(nextAt),
          created_at: instant(createdAt),
        }),
      ),
  }),
];
