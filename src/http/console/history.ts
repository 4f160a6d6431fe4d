import { Type } from "@sinclair/typebox";
import type { EntryFiles, HistoryEntry, HistoryList } from "../../core/history";
import { hasEnded, type JobFile, type JobWithOutputs, type StoredFile } from "../../core/records";
import type { Context } from "../../service/context";
import { deleteEntryFiles, entryIds, filesOfEntry, isProtected, liveOutputs, liveSources } from "../../service/history";
import { JobQuery } from "../api/schemas";
import { instant } from "../api/views";
import { type Endpoint, endpoint } from "../endpoint";

const DEFAULT_LIMIT = 25;
const MOST_FILES_LISTED = 200;
const MOST_DELETED_AT_ONCE = 1000;
/** A page of jobs with very many files ends early, since each of them is read. */
const MOST_FILES_READ = 20_000;

function filesView(files: JobFile[], live: StoredFile[]): EntryFiles {
  const sizes = new Map(live.map(({ id, sizeBytes }) => [id, sizeBytes]));
  const left = files.flatMap(({ fileId }) => sizes.get(fileId) ?? []);
  return {
    first: files.slice(0, MOST_FILES_LISTED).map(({ fileId, name, mime }) => ({
      file_id: fileId,
      filename: name,
      mime_type: mime,
      size_bytes: sizes.get(fileId) ?? null,
    })),
    count: files.length,
    left: left.length,
    left_bytes: left.reduce((sum, size) => sum + size, 0),
  };
}

async function entryView(context: Context, entry: JobWithOutputs): Promise<HistoryEntry> {
  const { job } = entry;
  const sources = await liveSources(context, job);
  const stored = new Set(sources.map(({ id }) => id));
  const hasAllSources = [...job.inputs, ...job.assets].every(({ fileId }) => stored.has(fileId));
  return {
    id: job.id,
    kind: job.kind === "conversion" ? "conversion" : "job",
    status: job.status,
    progress_pct: job.progress,
    steps: job.steps,
    inputs: filesView(job.inputs, sources),
    outputs: filesView(entry.outputs, liveOutputs(entry)),
    protected: job.status === "completed" && isProtected(job),
    passwords: job.secretKeys,
    can_retry: (job.status === "failed" || job.status === "cancelled") && hasAllSources,
    can_delete: hasEnded(job.status) && filesOfEntry(entry, sources).length > 0,
    error_code: job.errorCode,
    error_message: job.errorMessage,
    warnings: job.warnings,
    queued_at: instant(job.queuedAt),
  };
}

export const HISTORY: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/history",
    operation: "listHistory",
    summary: "The account's conversions and jobs together, newest first",
    query: Type.Omit(JobQuery, ["tag", "input_file_id"]),
    status: 200,
    errors: [],
    async handle({ context, caller, query }): Promise<HistoryList> {
      const { status, name, worker_type: family, cursor: before, limit = DEFAULT_LIMIT } = query;
      const paging = { accountId: caller.account.id, before, limit: limit + 1, hungUp: caller.hungUp };
      const ids = await entryIds(context, { ...paging, status, name, family });
      const items: HistoryEntry[] = [];
      let files = 0;
      for (const [index, id] of ids.entries()) {
        if (index === limit || files >= MOST_FILES_READ) return { items, next_cursor: ids[index - 1] ?? null };
        const entry = await context.store.jobs.get(id);
        if (!entry) continue;
        items.push(await entryView(context, entry));
        files += entry.job.inputs.length + entry.job.assets.length + entry.outputs.length;
      }
      return { items, next_cursor: null };
    },
  }),

  endpoint({
    method: "POST",
    path: "/history/delete",
    operation: "deleteHistoryFiles",
    summary: "Delete the uploads and results of entries, but for those that a running job needs",
    body: Type.Object({
      ids: Type.Array(Type.String(), {
        maxItems: MOST_DELETED_AT_ONCE,
        expected: `a list of up to ${MOST_DELETED_AT_ONCE} ids of conversions and jobs`,
      }),
    }),
    status: 200,
    errors: ["not_found", "wrong_state"],
    async handle({ context, caller, body }) {
      const kept = await deleteEntryFiles(context, caller, body.ids);
      return { kept: kept.map(({ id, name }) => ({ file_id: id, filename: name })) };
    },
  }),
];
