import { Type } from "@sinclair/typebox";
import { AUDIT_CSV_HEADER, auditCsvLine, auditJson } from "../../core/audit-export";
import type { AuditEntry } from "../../core/records";
import { auditFilter } from "../../service/audit";
import { instant } from "../api/views";
import { streamResponse } from "../downloads";
import { type Endpoint, endpoint } from "../endpoint";

const PAGE_ROWS = 50;

const Filter = Type.Optional(
  Type.String({ pattern: "^[^\\x00-\\x1f]{0,200}$", expected: "one line of up to 200 characters" }),
);
const FILTERS = { event: Filter, account: Filter, actor: Filter, since: Filter, until: Filter };

async function* exportLines(entries: AsyncIterable<AuditEntry>, asCsv: boolean): AsyncGenerator<Uint8Array> {
  if (asCsv) yield Buffer.from(AUDIT_CSV_HEADER);
  for await (const entry of entries) yield Buffer.from(asCsv ? auditCsvLine(entry) : `${auditJson(entry)}\n`);
}

export const ADMIN_AUDIT: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/audit",
    operation: "listAudit",
    summary: "The audit log, newest first, and the events that it holds",
    query: Type.Object({
      ...FILTERS,
      cursor: Type.Optional(Type.String({ pattern: "^[0-9a-f-]{36}$", expected: "a next_cursor" })),
    }),
    status: 200,
    errors: [],
    async handle({ context, query }) {
      const { audit } = context.store;
      const rows = await audit.page(await auditFilter(context, query), query.cursor, PAGE_ROWS + 1);
      const items = rows.slice(0, PAGE_ROWS).map((entry) => ({ ...entry, at: instant(entry.at) }));
      return { items, next_cursor: rows.length > PAGE_ROWS ? items.at(-1)?.id : null, events: await audit.events() };
    },
  }),

  endpoint({
    method: "GET",
    path: "/audit/export",
    operation: "exportAudit",
    summary: "Every entry that passes the filters, oldest first",
    query: Type.Object({
      ...FILTERS,
      format: Type.Optional(Type.String({ pattern: "^(csv|jsonl)$", expected: "csv or jsonl" })),
    }),
    status: 200,
    errors: [],
    async handle({ context, query: { format = "csv", ...question } }) {
      const asCsv = format === "csv";
      const entries = context.store.audit.entries(await auditFilter(context, question));
      const mime = asCsv ? "text/csv; charset=utf-8" : "application/jsonl";
      return streamResponse(exportLines(entries, asCsv), `audit.${format}`, mime);
    },
  }),
];
