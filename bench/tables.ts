import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type Bench, to } from "./conversions";
import { command, type Row, race, timedRow } from "./measure";
import { startService } from "./service";

const CITIES = ["Berlin", "Zürich", "São Paulo", "Osaka", '"Portland, OR"'];
/** Commas, double quotes and UTF-8. */
const CSV_FILTER = "Text - txt - csv (StarCalc):44,34,76";
const MOST_MB = 300;

/** Orders in six columns. No amount ends in a zero, so that every program writes it back as it is. */
function orders(count: number): string {
  let seed = 1;
  function below(limit: number): number {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  }
  const rows = Array.from({ length: count }, (_, at) => {
    const date = `2024-0${1 + below(9)}-${10 + below(19)}`;
    const amount = `${below(10_000)}.${below(10)}${1 + below(9)}`;
    return `${at + 1},Customer ${below(1e6)},${CITIES[below(CITIES.length)]},${date},${amount},${below(100)}\n`;
  });
  return `id,customer,city,date,amount,quantity\n${rows.join("")}`;
}

function assertHolds(path: string, csv: string): void {
  assert.ok(readFileSync(path, "utf8") === csv, `${path} is not the table that went in.`);
}

const tables: Bench = async (client, at) => {
  const csv = orders(200_000);
  await Bun.write(at("in.csv"), csv);
  const profile = `-env:UserInstallation=file://${at("profile")}`;
  const office = (input: string, ...args: string[]): Promise<string> =>
    command("soffice", profile, "--headless", ...args, "--outdir", at("office"), input);
  const toXlsx = await race(
    1,
    () => client.convert(at("in.csv"), at("ours.xlsx"), to("xlsx", "standard")),
    () => office(at("in.csv"), `--infilter=${CSV_FILTER}`, "--convert-to", "xlsx"),
  );
  const toCsv = await race(
    2,
    () => client.convert(at("ours.xlsx"), at("ours.csv"), to("csv", "standard")),
    () => office(at("ours.xlsx"), "--convert-to", `csv:${CSV_FILTER}`),
  );
  assertHolds(at("ours.csv"), csv);
  assertHolds(at("office/ours.csv"), csv);
  return [
    timedRow("200,000 rows of 6 columns, csv to xlsx; `soffice --convert-to`", toXlsx, 3),
    timedRow("That xlsx to csv; `soffice --convert-to`", toCsv, 1),
  ];
};

const millionRows: Bench = async (_, at) => {
  const csv = orders(1_000_000);
  await Bun.write(at("in.csv"), csv);
  async function peakOf(source: string, target: string, output: string): Promise<Row> {
    await using service = await startService(at(""));
    await service.client.convert(at(`in.${source}`), at(output), to(target, "standard"));
    const peak = service.workerPeakMb("tables");
    const work = `The engine's peak memory for a million rows, ${source} to ${target}; the limit`;
    return { work, ours: `${peak.toFixed(0)} MB`, baseline: `${MOST_MB} MB`, ratio: peak / MOST_MB, goal: { most: 1 } };
  }
  const rows = [await peakOf("csv", "xlsx", "in.xlsx"), await peakOf("xlsx", "csv", "out.csv")];
  assertHolds(at("out.csv"), csv);
  return rows;
};

export const TABLE_BENCHES: Record<string, Bench> = { csv: tables, "million-rows": millionRows };
