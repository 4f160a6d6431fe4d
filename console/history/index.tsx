import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { FAMILIES } from "../../src/core/families";
import { api } from "../api";
import { STATUSES } from "../convert/outcome";
import { type ConversionPage, isRunning } from "../convert/records";
import { Button, Card, Empty, Failure, Field, Loading, Page, Table, useLoad } from "../ui";
import { HistoryRow } from "./row";
import "./history.css";

const PAGE_SIZE = 25;
const LIVE_MS = 1000;
const TYPING_MS = 250;

type Filters = { name: string; status: string; worker_type: string };

const NO_FILTERS: Filters = { name: "", status: "", worker_type: "" };

function FilterBar({ filters, onChange }: { filters: Filters; onChange(filters: Filters): void }): VNode {
  const bound = (key: keyof Filters): object => ({
    value: filters[key],
    onInput: (event: { currentTarget: { value: string } }) =>
      onChange({ ...filters, [key]: event.currentTarget.value }),
  });
  return (
    <div class="history-filters">
      <Field label="Name">
        <input type="search" maxLength={255} placeholder="Part of a file name" {...bound("name")} />
      </Field>
      <Field label="Status">
        <select {...bound("status")}>
          <option value="">Any</option>
          {Object.entries(STATUSES).map(([status, { label }]) => (
            <option key={status} value={status}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Kind">
        <select {...bound("worker_type")}>
          <option value="">Any</option>
          {FAMILIES.map((family) => (
            <option key={family} value={family}>
              {family.charAt(0).toUpperCase() + family.slice(1)}
            </option>
          ))}
        </select>
      </Field>
    </div>
  );
}

function pathOf(filters: Filters, cursor = ""): string {
  const given = Object.entries({ ...filters, cursor, limit: `${PAGE_SIZE}` }).filter(([, value]) => value !== "");
  return `conversions?${new URLSearchParams(given)}`;
}

export function HistoryPage(): VNode {
  const [typed, setTyped] = useState(NO_FILTERS);
  // The API only pages forward, so the cursors of earlier pages are kept for going back.
  const [{ filters, cursors }, setView] = useState({ filters: NO_FILTERS, cursors: [] as string[] });
  const path = pathOf(filters, cursors.at(-1));
  const [everyMs, setEveryMs] = useState<number>();
  const { data, error, reload } = useLoad(() => api<ConversionPage>("GET", path), [path], everyMs);
  useEffect(() => setEveryMs(data?.items.some(isRunning) ? LIVE_MS : undefined), [data]);

  useEffect(() => {
    if (typed === filters) return;
    const timer = setTimeout(() => setView({ filters: typed, cursors: [] }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, filters]);

  /** A retry is a new conversion, at the top of the first page, which a status filter would hide. */
  function showNewest(): void {
    const widened = { ...filters, status: "" };
    setTyped(widened);
    setView({ filters: widened, cursors: [] });
    if (pathOf(widened) === path) reload();
  }

  const filtered = Object.values(filters).some(Boolean);
  const older = data?.next_cursor;
  return (
    <Page title="History" lead="Your conversions, from here and from the API, newest first.">
      <FilterBar filters={typed} onChange={setTyped} />
      {error && <Failure error={error} retry={reload} />}
      {!data && !error && <Loading />}
      {data?.items.length === 0 && (
        <Card>
          <Empty title={filtered ? "No conversion matches" : "No conversions yet"}>
            {filtered ? (
              <Button onClick={() => setTyped(NO_FILTERS)}>Clear filters</Button>
            ) : (
              "Files that you convert will be listed here."
            )}
          </Empty>
        </Card>
      )}
      {data && data.items.length > 0 && (
        <Card>
          <div class="history">
            <Table head={["File", "Status", "Queued", ""]}>
              {data.items.map((conversion) => (
                <HistoryRow key={conversion.id} conversion={conversion} onChanged={reload} onQueued={showNewest} />
              ))}
            </Table>
          </div>
        </Card>
      )}
      {(older || cursors.length > 0) && (
        <nav class="row end" aria-label="Pages of the history">
          <span class="muted">Page {cursors.length + 1}</span>
          <Button disabled={cursors.length === 0} onClick={() => setView({ filters, cursors: cursors.slice(0, -1) })}>
            Newer
          </Button>
          <Button
            disabled={!older || cursors.includes(older)}
            onClick={() => older && setView({ filters, cursors: [...cursors, older] })}
          >
            Older
          </Button>
        </nav>
      )}
    </Page>
  );
}
