import { expect, test } from "bun:test";
import { eq, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { planRowMapping } from "../../src/store/row-mapping";
import { openConnection } from "../../src/store/sqlite/connection";

const boxes = sqliteTable("boxes", { label: text(), id: integer(), open: integer({ mode: "boolean" }) });
const notes = sqliteTable("notes", { box: integer(), body: text({ mode: "json" }) });

test("a planned mapping gives the rows that Drizzle gives, and leaves it the selections that it cannot plan", () => {
  const client = openConnection(":memory:");
  client.exec(`create table boxes (label, id, open); create table notes (box, body);
    insert into boxes values ('a', 1, 1), (null, 2, 0), ('', 3, null);
    insert into notes values (1, '{"a":[1]}'), (3, null)`);
  const db = drizzle({ client });
  const selections = [
    [true, { open: boxes.open, body: notes.body }],
    [true, { box: boxes, note: notes }],
    [false, { id: boxes.id, note: notes }],
    [false, { both: { body: notes.body, id: boxes.id } }],
    [false, { id: boxes.id, double: sql`2 * ${boxes.id}` }],
  ] as const;
  for (const [isPlanned, selection] of selections) {
    const query = db.select(selection).from(boxes).leftJoin(notes, eq(notes.box, boxes.id)).prepare();
    const expected = query.all();
    planRowMapping(query);
    expect(Reflect.get(query, "customResultMapper") !== undefined).toBe(isPlanned);
    expect(query.all()).toStrictEqual(expected);
  }
  client.close();
});
