// Drizzle works out each cell's decoder and place again for every row. A prepared query needs that done only once.

import { Column, getTableName, is } from "drizzle-orm";

type Row = Record<string, unknown>;

/** What both drivers' prepared queries hold. Drizzle does not publish it, so the store's contract suite guards it. */
type QueryInternals = {
  fields?: { path: string[]; field: unknown }[];
  joinsNotNullableMap?: Record<string, boolean>;
  customResultMapper?: (rows: unknown[][]) => Row[];
};

type Cell = { name: string; column: Column; position: number };

function mapperOf(cells: Cell[]): (values: unknown[]) => Row {
  // A copy of this has all its keys from the start, which is quicker than adding them one by one.
  const empty: Row = Object.fromEntries(cells.map(({ name }) => [name, null]));
  return (values) => {
    const row = { ...empty };
    for (const { name, column, position } of cells) {
      const value = values[position];
      if (value !== null) row[name] = column.mapFromDriverValue(value);
    }
    return row;
  };
}

/** For a selection such as `{ key: apiKeys, account: accounts }`. A table that a left join did not find is null. */
function mapperOfTables(
  tables: Map<string, Cell[]>,
  isAlwaysFound: Record<string, boolean>,
): (values: unknown[]) => Row {
  const parts = [...tables].map(([name, cells]) => {
    const [first] = cells;
    const isOptional = first && !isAlwaysFound[getTableName(first.column.table)];
    return { name, map: mapperOf(cells), nullIfMissing: isOptional ? first.position : undefined };
  });
  return (values) => {
    const row: Row = {};
    for (const { name, map, nullIfMissing } of parts) {
      row[name] = nullIfMissing !== undefined && values[nullIfMissing] === null ? null : map(values);
    }
    return row;
  };
}

/** Gives a quicker mapping to a query that selects plain columns or whole tables. Any other keeps Drizzle's own. */
export function planRowMapping(prepared: object): void {
  const query: QueryInternals = prepared;
  if (!query.fields || query.customResultMapper) return;
  const cells: (Cell & { table: string })[] = [];
  for (const [position, { path, field }] of query.fields.entries()) {
    if (!is(field, Column) || path.length > 2) return;
    cells.push({ table: path.at(-2) ?? "", name: path.at(-1) ?? "", column: field, position });
  }
  const tables = Map.groupBy(cells, ({ table }) => table);
  const isFlat = tables.has("");
  const isOfOneTable = (group: Cell[]): boolean => new Set(group.map(({ column }) => column.table)).size === 1;
  if (isFlat ? tables.size > 1 : !query.joinsNotNullableMap || ![...tables.values()].every(isOfOneTable)) return;
  const map = isFlat ? mapperOf(cells) : mapperOfTables(tables, query.joinsNotNullableMap ?? {});
  query.customResultMapper = (rows) => rows.map(map);
}
