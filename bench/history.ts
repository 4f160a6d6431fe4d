import { getTableColumns, getTableName, type Table } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { DAY_MS } from "../src/core/units";
import { accounts, deliveries, files, jobs } from "../src/store/sqlite/schema";

/** The id of the history's nth job, and of its file, its delivery and its audit entry. */
export function historyId(n: number): string {
  return `00000000-0000-7000-8000-${100_000_000_000 + n}`;
}

/** An account that has a tenth of the history, under a name of its own. */
export const NEIGHBOUR = "neighbour";

const ID = "'00000000-0000-7000-8000-' || (100000000000 + n)";

/**
 * SQL for either database that gives an account 90 days of varied history. It copies a job, a file and a delivery
 * that must be there. What is rare is also oldest, so that a list which reads from its start has to read it all.
 */
export function historySql(rows: number, now: number): string {
  const numbers = `with recursive numbers(n) as (select cast(1 as bigint) union all select n + 1 from numbers where n < ${rows})`;
  function copies(table: Table, changed: Record<string, string>, count = rows): string {
    const name = getTableName(table);
    const columns = Object.keys(getTableColumns(table)).map(toSnakeCase);
    return `${numbers} insert into ${name} (${columns})
      select ${columns.map((column) => changed[column] ?? column)} from numbers, (select * from ${name} limit 1) as first
      where n <= ${count};`;
  }
  const name = `case when n <= 20 then 'Résumé_100%-' when n <= ${Math.floor(rows * 0.4)} then 'old-invoice-'
    when n % 2 = 0 then 'even-invoice-' else 'invoice-' end || n || '.png'`;
  const endings = (periodMs: number): string => `insert into ending_counts
    select ${periodMs}, completed_at / ${periodMs} * ${periodMs}, status, coalesce(error_code, ''), count(*)
    from jobs where completed_at is not null group by 2, 3, 4;`;
  const owner = `case when n > 30 and n % 10 = 9 then '${NEIGHBOUR}' else account_id end`;
  const ownName = `case when n > 30 and n % 10 = 9 then 'payslip-' || n || '.png' else ${name} end`;
  return [
    copies(accounts, { id: `'${NEIGHBOUR}'`, name: "'neighbour'" }, 1),
    copies(jobs, {
      id: ID,
      account_id: owner,
      kind: "case when n % 3 = 0 then 'job' else 'conversion' end",
      status: "case when n <= 5 then 'cancelled' when n % 14 = 0 then 'failed' else 'completed' end",
      error_code: "case when n > 5 and n % 14 = 0 then 'timeout' end",
      family: "case when n <= 10 then 'video' when n % 2 = 0 then 'image' else 'audio' end",
      target: "case when n % 3 = 0 then null when n <= 10 then 'mp4' when n % 2 = 0 then 'jpg' else 'mp3' end",
      tag: "case when n % 3 > 0 then null when n <= 30 then 'rare' else 'nightly' end",
      bulk_id: `case when n <= 20 then '${historyId(0)}' end`,
      completed_at: `${now} - (${rows} - n) * ${Math.floor((90 * DAY_MS) / rows)}`,
    }),
    `${numbers} insert into job_files
      select ${ID}, 'input', 0, case when n % 5 = 0 then '${historyId(5)}' else ${ID} end, ${ownName}, 'image/png' from numbers;`,
    copies(files, {
      id: ID,
      account_id: owner,
      name: ownName,
      mime: "case when n <= 10 then 'video/mp4' else 'image/png' end",
    }),
    copies(deliveries, {
      id: ID,
      subject_id: ID,
      status: "case when n <= 10 then 'failed' else 'delivered' end",
      next_at: "cast(null as bigint)",
    }),
    `${numbers} insert into audit select ${ID}, n, 'event ' || n % 7, 'account ' || n % 11, '{}', 'actor ' || n % 13 from numbers;`,
    "delete from ending_counts;",
    endings(150_000),
    endings(3_600_000),
  ].join("\n");
}
