// Queries and migrations are written once, in the SQL that SQLite and PostgreSQL share. This is all that differs.

export function queryForPostgres(sql: string): string {
  let position = 0;
  return sql
    .replaceAll("?", () => `$${++position}`)
    .replace(/on conflict \(([^)]*)\)/, (_, columns: string) => `on conflict (${columns.replace(/"\w+"\./g, "")})`);
}

/** Text sorts by its bytes, as in SQLite, whatever the server's locale. Ids rely on that for their order. */
export function migrationForPostgres(sql: string): string {
  return sql
    .replace(/--.*/g, "")
    .replace(/\) strict(, without rowid)?;/g, ");")
    .replace(/\binteger\b/g, "bigint")
    .replace(/\breal\b/g, "double precision")
    .replace(/\btext\b/g, 'text collate "C"');
}
