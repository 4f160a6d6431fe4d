import type { VNode } from "preact";
import { TIERS, type Tier, type TierLimits } from "../../src/core/tiers";
import { Card, formatBytes, Table } from "../ui";

export const TIER_NAMES: Record<Tier, string> = { free: "Free", pro: "Pro", max: "Max" };

const count = (value: number, unit = ""): string => `${value.toLocaleString()} ${unit}`.trim();

function duration(hours: number): string {
  if (hours >= 48 && hours % 24 === 0) return count(hours / 24, "days");
  return count(hours, hours === 1 ? "hour" : "hours");
}

const ROWS: Record<string, (limits: TierLimits) => string> = {
  "API keys": ({ api_access }) => (api_access ? "Yes" : "No"),
  "Largest file": ({ max_file_mb }) => count(max_file_mb, "MB"),
  "Files in a bulk": ({ bulk_max }) => (bulk_max ? count(bulk_max) : "None"),
  "Conversions a day": ({ daily_conversions }) => (daily_conversions ? count(daily_conversions) : "No limit"),
  Storage: ({ max_stored_mb }) => (max_stored_mb ? formatBytes(max_stored_mb * 1024 ** 2) : "No limit"),
  "Files are kept": ({ retention_hours }) => duration(retention_hours),
};

export function TierOptions(): VNode {
  return (
    <>
      {TIERS.map((tier) => (
        <option key={tier} value={tier}>
          {TIER_NAMES[tier]}
        </option>
      ))}
    </>
  );
}

export function TierTable({ tiers }: { tiers: Record<Tier, TierLimits> }): VNode {
  return (
    <Card title="What each tier allows">
      <div class="stack admin-columns">
        <Table head={["Limit", ...TIERS.map((tier) => TIER_NAMES[tier])]}>
          {Object.entries(ROWS).map(([name, describe]) => (
            <tr key={name}>
              <td class="muted">{name}</td>
              {TIERS.map((tier) => (
                <td key={tier}>{describe(tiers[tier])}</td>
              ))}
            </tr>
          ))}
        </Table>
        <p class="muted">
          To change these, edit <code>[tiers]</code> in the config file and restart the service.
        </p>
      </div>
    </Card>
  );
}
