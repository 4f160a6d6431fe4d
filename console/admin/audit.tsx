import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isAccountActor } from "../../src/core/audit";
import { api } from "../api";
import { useRoute } from "../route";
import { Button, Card, Download, Empty, Failure, formatTime, Loading, Table, useLoad } from "../ui";
import { AuditFilters, serverQuery, words } from "./audit-filters";

type Entry = {
  id: string;
  at: string;
  event: string;
  account: string | null;
  actor: string;
  details: Record<string, unknown>;
};
type Listing = { items: Entry[]; next_cursor: string | null; events: string[] };

function Details({ details }: Entry): VNode | null {
  const shown = Object.entries(details).filter(([name]) => name !== "account_id" && name !== "by");
  if (shown.length === 0) return null;
  return (
    <div class="admin-facts">
      {shown.map(([name, value]) => (
        <span key={name}>
          <span class="muted">{words(name)}</span>{" "}
          {typeof value === "boolean" ? (value ? "yes" : "no") : [value].flat().join(", ")}
        </span>
      ))}
    </div>
  );
}

function Entries({ items }: Listing): VNode {
  if (items.length === 0) return <Empty title="No entry was found" />;
  return (
    <Table head={["Time", "Event", "Account", "Actor", "Details"]}>
      {items.map((entry) => (
        <tr key={entry.id}>
          <td class="admin-time muted" title={entry.at}>
            {formatTime(entry.at)}
          </td>
          <td class="admin-time">
            <span class="admin-capital">{words(entry.event)}</span>
          </td>
          <td class="admin-name">{entry.account}</td>
          <td class="admin-name">{isAccountActor(entry.actor) ? entry.actor : <em>{entry.actor}</em>}</td>
          <td>
            <Details {...entry} />
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function Audit(): VNode {
  const filters = useRoute().query;
  const query = serverQuery(filters);
  // Other filters start again at the first page.
  const [paging, setPaging] = useState({ query, cursors: [] as string[] });
  const cursors = paging.query === query ? paging.cursors : [];
  const setCursors = (next: string[]): void => setPaging({ query, cursors: next });
  const cursor = cursors.at(-1);
  const { data, error, reload } = useLoad(
    async () => ({
      ...(await api<Listing>("GET", `admin/audit?${query}${cursor ? `&cursor=${cursor}` : ""}`)),
      cursor,
    }),
    [query, cursor],
  );
  const older = data?.cursor === cursor && data?.next_cursor;
  const downloads = (
    <>
      <Download path={`admin/audit/export?format=csv&${query}`}>Export CSV</Download>
      <Download path={`admin/audit/export?format=jsonl&${query}`}>Export JSONL</Download>
    </>
  );
  return (
    <Card title="Audit log" actions={downloads}>
      <div class="stack">
        <AuditFilters filters={filters} events={data?.events ?? []} />
        {error ? <Failure error={error} retry={reload} /> : data ? <Entries {...data} /> : <Loading />}
        {(cursor || older) && (
          <nav class="row end" aria-label="Pages">
            <span class="muted">Page {cursors.length + 1}</span>
            <Button disabled={!cursor} onClick={() => setCursors(cursors.slice(0, -1))}>
              Newer
            </Button>
            <Button disabled={!older} onClick={() => older && setCursors([...cursors, older])}>
              Older
            </Button>
          </nav>
        )}
      </div>
    </Card>
  );
}
