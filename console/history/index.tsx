import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { HistoryEntry, HistoryList } from "../../src/core/history";
import { hasEnded } from "../../src/core/records";
import { api } from "../api";
import { useRoute } from "../route";
import { Button, Card, Empty, Failure, Loading, Page, Table, useLoad } from "../ui";
import { DeleteDialog } from "./delete";
import { applyFilters, FilterBar, type Filters, filtersOf, NO_FILTERS, queryOf } from "./filters";
import { HistoryRow } from "./row";
import { SelectionBar, useSelection } from "./selection";
import "./history.css";

const LIVE_MS = 1000;

function NoEntries({ filtered }: { filtered: boolean }): VNode {
  return (
    <Card>
      <Empty title={filtered ? "No conversion matches" : "No conversions yet"}>
        {filtered ? (
          <Button onClick={() => applyFilters(NO_FILTERS)}>Clear filters</Button>
        ) : (
          "Files that you convert will be listed here."
        )}
      </Empty>
    </Card>
  );
}

type PagesProps = { cursors: string[]; older?: string | null; onChange(cursors: string[]): void };

/** The API only pages forward, so the cursors of earlier pages are kept for going back. */
function Pages({ cursors, older, onChange }: PagesProps): VNode | null {
  if (!older && cursors.length === 0) return null;
  return (
    <nav class="row end" aria-label="Pages of the history">
      <span class="muted">Page {cursors.length + 1}</span>
      <Button disabled={cursors.length === 0} onClick={() => onChange(cursors.slice(0, -1))}>
        Newer
      </Button>
      <Button disabled={!older || cursors.includes(older)} onClick={() => older && onChange([...cursors, older])}>
        Older
      </Button>
    </nav>
  );
}

function Entries({ filters }: { filters: Filters }): VNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const path = `history?${queryOf({ ...filters, cursor: cursors.at(-1) ?? "" })}`;
  const [everyMs, setEveryMs] = useState<number>();
  const { data, error, reload } = useLoad(() => api<HistoryList>("GET", path), [path], everyMs);
  const shown = data?.items ?? [];
  useEffect(() => setEveryMs(shown.every(({ status }) => hasEnded(status)) ? undefined : LIVE_MS), [data]);
  const selection = useSelection(shown);
  const [doomed, setDoomed] = useState<HistoryEntry[]>();

  /** A retry is a new entry, at the top of the first page, which a status filter would hide. */
  function showNewest(): void {
    if (filters.status) applyFilters({ ...filters, status: "" });
    else if (cursors.length > 0) setCursors([]);
    else reload();
  }

  function onDeleted(): void {
    selection.set(doomed ?? [], false);
    reload();
  }

  return (
    <>
      {error && <Failure error={error} retry={reload} />}
      {!data && !error && <Loading />}
      {data && shown.length === 0 && <NoEntries filtered={queryOf(filters) !== ""} />}
      {shown.length > 0 && (
        <Card>
          <SelectionBar
            shown={shown}
            selection={selection}
            onDelete={() => setDoomed(selection.entries)}
            onChanged={reload}
          />
          <div class="history">
            <Table head={["File", "Status", "Queued", ""]}>
              {shown.map((entry) => (
                <HistoryRow
                  key={entry.id}
                  entry={entry}
                  selected={selection.has(entry)}
                  onSelect={(selected) => selection.set([entry], selected)}
                  onDelete={() => setDoomed([entry])}
                  onChanged={reload}
                  onQueued={showNewest}
                />
              ))}
            </Table>
          </div>
        </Card>
      )}
      <Pages cursors={cursors} older={data?.next_cursor} onChange={setCursors} />
      {doomed && <DeleteDialog entries={doomed} onDeleted={onDeleted} onClose={() => setDoomed(undefined)} />}
    </>
  );
}

export function HistoryPage(): VNode {
  const filters = filtersOf(useRoute().query);
  return (
    <Page title="History" lead="Your conversions and jobs, from here and from the API, newest first.">
      <FilterBar filters={filters} />
      {/* Other filters start at the first page, with nothing selected, so that no hidden entry is deleted. */}
      <Entries key={queryOf(filters)} filters={filters} />
    </Page>
  );
}
