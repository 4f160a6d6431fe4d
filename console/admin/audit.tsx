import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api, apiUrl } from "../api";
import { Button, Card, Empty, Failure, formatTime, Loading, Table, useLoad } from "../ui";

type Entry = { id: string; at: string; event: string; account: string | null; details: Record<string, unknown> };
type Listing = { items: Entry[]; next_cursor: string | null };

const words = (name: string): string => name.replaceAll(/[._]/g, " ");

function Details({ details }: Entry): VNode | null {
  const shown = Object.entries(details).filter(([name]) => name !== "account_id");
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
  if (items.length === 0) return <Empty title="Nothing has been recorded yet" />;
  return (
    <Table head={["Time", "Event", "Account", "Details"]}>
      {items.map((entry) => (
        <tr key={entry.id}>
          <td class="admin-time muted" title={entry.at}>
            {formatTime(entry.at)}
          </td>
          <td class="admin-time">
            <span class="admin-capital">{words(entry.event)}</span>
          </td>
          <td class="admin-name">{entry.account}</td>
          <td>
            <Details {...entry} />
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function Audit(): VNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  const { data, error, reload } = useLoad(
    async () => ({ ...(await api<Listing>("GET", `admin/audit${cursor ? `?cursor=${cursor}` : ""}`)), cursor }),
    [cursor],
  );
  const older = data?.cursor === cursor && data?.next_cursor;
  const downloads = (
    <>
      <a class="button" href={apiUrl("admin/audit/export?format=csv")} download>
        Export CSV
      </a>
      <a class="button" href={apiUrl("admin/audit/export?format=jsonl")} download>
        Export JSONL
      </a>
    </>
  );
  return (
    <Card title="Audit log" actions={downloads}>
      <div class="stack">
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
