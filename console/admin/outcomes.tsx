import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api";
import { Card, Empty, Failure, Loading, Table, useLoad } from "../ui";
import { type Bar, BarChart } from "./chart";

const REFRESH_MS = 15_000;

/** The service divides every range into 24 steps. */
const RANGES = [
  { hours: 2, label: "Last 2 hours", step: "5 minutes" },
  { hours: 24, label: "Last 24 hours", step: "hour" },
  { hours: 168, label: "Last 7 days", step: "7 hours" },
  { hours: 576, label: "Last 24 days", step: "day" },
] as const;

type Outcome = "completed" | "failed" | "cancelled";
type Stats = { steps: ({ at: string } & Record<Outcome, number>)[]; failures: { code: string; count: number }[] };

function startOf(at: string): string {
  return new Date(at).toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

function Charts({ steps, failures, step }: Stats & { step: string }): VNode {
  const total = (outcome: Outcome): number => steps.reduce((sum, counts) => sum + counts[outcome], 0);
  const bars = (outcome: Outcome): Bar[] => steps.map((row) => ({ label: startOf(row.at), count: row[outcome] }));
  const completed = total("completed");
  const failed = total("failed");
  const cancelled = total("cancelled");
  if (completed + failed + cancelled === 0) {
    return <Empty title="No conversions ended in this period">Throughput and failures will be charted here.</Empty>;
  }
  // Rounded down, so that 100% means that nothing failed.
  const rate = completed + failed ? `${Math.floor((1000 * completed) / (completed + failed)) / 10}%` : "–";
  const figures = { Completed: completed, Failed: failed, Cancelled: cancelled, "Success rate": rate };
  return (
    <div class="stack">
      <dl class="admin-figures admin-totals">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <strong>{value.toLocaleString()}</strong>
            </dd>
          </div>
        ))}
      </dl>
      <div class="admin-charts">
        <BarChart title="Completed" tone="accent" bars={bars("completed")} step={step} />
        <BarChart title="Failed" tone="bad" bars={bars("failed")} step={step} />
      </div>
      {failures.length > 0 && (
        <div class="row">
          <span class="muted" aria-hidden="true">
            Causes of failure
          </span>
          <ul class="admin-causes" aria-label="Causes of failure">
            {failures.map(({ code, count }) => (
              <li key={code}>
                <code>{code}</code> <strong>{count.toLocaleString()}</strong>
              </li>
            ))}
          </ul>
        </div>
      )}
      <details class="admin-details admin-columns">
        <summary>Show as a table</summary>
        <Table head={["From", "Completed", "Failed", "Cancelled"]}>
          {steps.toReversed().map((row) => (
            <tr key={row.at}>
              <td class="admin-time">{startOf(row.at)}</td>
              <td>{row.completed}</td>
              <td>{row.failed}</td>
              <td>{row.cancelled}</td>
            </tr>
          ))}
        </Table>
      </details>
    </div>
  );
}

export function Outcomes(): VNode {
  const [range, setRange] = useState<(typeof RANGES)[number]>(RANGES[1]);
  const { data, error, reload } = useLoad(
    async () => ({ ...(await api<Stats>("GET", `admin/stats?hours=${range.hours}`)), step: range.step }),
    [range],
    REFRESH_MS,
  );
  const choice = (
    <select
      aria-label="Period"
      value={range.hours}
      onChange={({ currentTarget }) => setRange(RANGES[currentTarget.selectedIndex] ?? range)}
    >
      {RANGES.map(({ hours, label }) => (
        <option key={hours} value={hours}>
          {label}
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Conversions" actions={choice}>
      {error ? <Failure error={error} retry={reload} /> : data ? <Charts {...data} /> : <Loading />}
    </Card>
  );
}
