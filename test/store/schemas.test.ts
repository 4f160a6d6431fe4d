import { Database } from "bun:sqlite";
import { beforeAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { getTableColumns, getTableName } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { openPostgresStore } from "../../src/store/postgres";
import * as postgresTables from "../../src/store/postgres/schema";
import { DATABASE_FILE, openSqliteStore } from "../../src/store/sqlite";
import * as sqliteTables from "../../src/store/sqlite/schema";
import { embeddedPath } from "../../src/system/platform";
import { releasedPath } from "../backup/released";
import { tempDir } from "../support/folders";
import { sharedPostgres } from "../support/postgres";

// Each description is a sorted list of lines, so that a failure shows just the lines that differ.

const SQLITE_MIGRATIONS = embeddedPath("migrations/sqlite");
const POSTGRES_MIGRATIONS = embeddedPath("migrations/postgres");

const SQLITE_TYPES = { bigint: "integer", boolean: "integer", "double precision": "real", text: "text" };

function describeDrizzle(tables, describeType) {
  const lines = Object.values(tables).flatMap((table) =>
    Object.entries(getTableColumns(table)).map(
      ([key, column]) => `${getTableName(table)}.${toSnakeCase(key)} ${column.notNull} ${describeType(column)}`,
    ),
  );
  return lines.sort();
}

/** PostgreSQL rewrites a condition with brackets, casts and capitals. */
function plainCondition(sql) {
  return sql.replace(/::text|[()]/g, "").toLowerCase();
}

async function describeSqlite() {
  const dataDir = tempDir("schema");
  await openSqliteStore({ dataDir, migrations: SQLITE_MIGRATIONS, serving: true, log: console }).close();
  using database = new Database(join(dataDir, DATABASE_FILE));
  const rows = (sql) => database.query(sql).all();
  const columns = rows(`
    select t.name as owner, c.name, c."notnull" or c.pk as required, lower(c.type) as type
    from sqlite_schema t, pragma_table_info(t.name) c where t.type = 'table'`);
  const indexes = rows(`
    select t.name as owner, i.name, i.origin, (select sql from sqlite_schema where name = i.name) as sql, i."unique",
      (select group_concat(name, ', ') from pragma_index_info(i.name)) as columns
    from sqlite_schema t, pragma_index_list(t.name) i where t.type = 'table'`);
  const references = rows(`
    select t.name || '.' || k."from" || ' ' || k."table" || ' ' || (k.on_delete = 'CASCADE') as line
    from sqlite_schema t, pragma_foreign_key_list(t.name) k where t.type = 'table'`);
  return {
    columns: columns.map(({ owner, name, required, type }) => `${owner}.${name} ${required === 1} ${type}`).sort(),
    indexes: indexes
      .map(({ owner, name, origin, sql, unique, columns }) => {
        const condition = plainCondition(sql?.split(" where ")[1] ?? "");
        return `${owner} ${origin === "c" ? name : "key"} ${unique === 1} (${columns}) ${condition}`;
      })
      .sort(),
    references: references.map(({ line }) => line).sort(),
  };
}

async function describePostgres(url) {
  const settings = { url, migrations: POSTGRES_MIGRATIONS, leaseSeconds: 10, serving: true, log: console };
  await (await openPostgresStore(settings)).close();
  const rows = (sql) => JSON.parse(sharedPostgres().query(url, `select json_agg(found) from (${sql}) found`));
  const columns = rows(`
    select table_name as owner, column_name as name, is_nullable = 'NO' as required, data_type as type, collation_name
    from information_schema.columns where table_schema = 'public' and table_name <> 'schema_version'`);
  const indexes = rows(`
    select tablename as owner, indexdef as sql,
      case when indexname in (select conname from pg_constraint) then 'key' else indexname end as name
    from pg_indexes where schemaname = 'public'`);
  const references = rows(`
    select conrelid::regclass || '.' || attname || ' ' || confrelid::regclass || ' ' || (confdeltype = 'c')::int as line
    from pg_constraint join pg_attribute on attrelid = conrelid and attnum = conkey[1]
    where contype = 'f' and connamespace = 'public'::regnamespace`);
  return {
    columns: columns.map(({ owner, name, required, type }) => `${owner}.${name} ${required} ${type}`).sort(),
    indexes: indexes
      .map(({ owner, name, sql }) => {
        const [definition, condition = ""] = sql.split(" WHERE ");
        const columns = definition.split(" USING btree ")[1].replaceAll('"', "");
        return `${owner} ${name} ${sql.includes("UNIQUE")} ${columns} ${plainCondition(condition)}`;
      })
      .sort(),
    references: references.map(({ line }) => line).sort(),
    collations: [...new Set(columns.filter(({ type }) => type === "text").map((column) => column.collation_name))],
  };
}

let sqlite;
let postgres;
beforeAll(async () => {
  sqlite = await describeSqlite();
  postgres = await describePostgres(sharedPostgres().database());
});

test("each dialect has the same migrations", () => {
  expect(readdirSync(POSTGRES_MIGRATIONS).sort()).toEqual(readdirSync(SQLITE_MIGRATIONS).sort());
});

test("the two Drizzle schemas have the same tables, and give the same kinds of value", () => {
  const kindOf = ({ dataType }) => (dataType === "custom" ? "json" : dataType);
  expect(Object.keys(postgresTables)).toEqual(Object.keys(sqliteTables));
  expect(describeDrizzle(postgresTables, kindOf)).toEqual(describeDrizzle(sqliteTables, kindOf));
});

test("each Drizzle schema is what its migrations make", () => {
  const sqlTypeOf = (column) => column.getSQLType();
  expect(describeDrizzle(sqliteTables, sqlTypeOf)).toEqual(sqlite.columns);
  expect(describeDrizzle(postgresTables, sqlTypeOf)).toEqual(postgres.columns);
});

test("the two databases have the same columns, indexes and foreign keys, and sort text alike", () => {
  const asInSqlite = (line) => line.replace(/(?<= (true|false) ).*/, (type) => SQLITE_TYPES[type]);
  expect(postgres.columns.map(asInSqlite)).toEqual(sqlite.columns);
  expect(postgres.indexes).toEqual(sqlite.indexes);
  expect(postgres.references).toEqual(sqlite.references);
  expect(postgres.collations).toEqual(["C"]);
});

test("an upgraded PostgreSQL database is the same as a new one", async () => {
  const url = sharedPostgres().database();
  sharedPostgres().load(url, releasedPath("cluster.sql"));
  expect(await describePostgres(url)).toEqual(postgres);
});
