import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { distinctKeys } from "../../src/engines/tables/worker/json/keys";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";
import { number, row, word, workbook } from "../support/workbook";

const { convert, run } = documents;
const parsed = (path) => JSON.parse(readFileSync(path, "utf8"));

async function fromText(lines, options = {}, name = "a.csv") {
  const path = join(tempDir(), name);
  writeFileSync(path, lines.replaceAll(" / ", "\n"));
  const { output, warnings } = await convert(path, "json", { options });
  return { rows: parsed(output).Sheet1, warnings, output };
}

describe("the header", () => {
  const TITLE = ["title_dropped"];
  test.each([
    ["Sales / a,b / x,1 / y,2", { a: "x", b: 1 }, TITLE],
    ["Sales,, / ,, / a,b,c / x,y,z", { a: "x", b: "y", c: "z" }, TITLE],
    ["Account,12 / Period,March / a,b,c / x,1,2 / y,3,4", { a: "x", b: 1, c: 2 }, TITLE],
    ["Owner:,Ann /  / a,b / x,1", { a: "x", b: 1 }, TITLE],
    ["Sales,,2024-03-01 / a,b,c / x,1,2", { a: "x", b: 1, c: 2 }, TITLE],
    ["Sales /  / total / 1 / 2", { total: 1 }, TITLE],
    ["Sales / region,2023,2024 / x,1,2", { region: "x", 2023: 1, 2024: 2 }, TITLE],
    [",2023,2024 / x,1,2 / y,3,4", { column_1: "x", 2023: 1, 2024: 2 }, []],
    [",total / x,1 / y,2", { column_1: "x", total: 1 }, []],
    ["a,,,d / w,x,y,z / w,x,y,z", { a: "w", column_2: "x", column_3: "y", d: "z" }, []],
    ["a,b / x,y / x,y,note / x,y", { a: "x", b: "y", column_3: null }, []],
    ["name / Ann / Bob,moved / Cy / Di", { name: "Ann", column_2: null }, []],
    [",a,a,,a_2 / ,1,2,,3", { a: 1, a_3: 2, a_2: 3 }, []],
    ["Ann,31 / Bob,42", { column_1: "Ann", column_2: 31 }, ["header_missing"]],
    ["a,b", undefined, ["header_only"]],
  ])("of %s", async (lines, first, expected) => {
    const { rows, warnings } = await fromText(lines);
    expect([rows[0], warnings]).toEqual([first, expected]);
  });

  test("can be named", async () => {
    expect((await fromText("a,b / c,d / e,f", { header_row: 2 })).rows).toEqual([{ c: "e", d: "f" }]);
    expect((await fromText("a,b", { header_row: 0 })).rows).toEqual([{ column_1: "a", column_2: "b" }]);
    await expect(fromText("a,b", { header_row: 3 })).rejects.toMatchObject({ code: "invalid_range" });
  });

  test("keeps its order, and __proto__ is a key like any other", async () => {
    const { output } = await fromText('z\t__proto__\t7\t"a""\n b"\n1\t2\t3\t4', {}, "a.tsv");
    expect(tool("jq", "-c", ".", output)).toBe('{"Sheet1":[{"z":1,"__proto__":2,"7":3,"a\\" b":4}]}');
  });

  test("always gives distinct keys, and the first of each heading keeps its name", () => {
    const headings = fc.array(fc.constantFrom("", "a", "a_2", "a_3", "column_1", "column_2", "column_2_2"));
    const property = fc.property(headings, (given) => {
      const keys = distinctKeys(given);
      expect(new Set(keys).size).toBe(given.length);
      for (const heading of given.filter(Boolean)) expect(keys[given.indexOf(heading)]).toBe(heading);
    });
    fc.assert(property, { seed: 16 });
  });
});

test.each([
  ["v", ["1.234,50", "-7", "", " n/a", "1.500", "2 500"], [1234.5, -7, null, "n/a", 1500, 2500]],
  ["v", ["1.5e-7", "(2.50)", ".5", "+3"], [1.5e-7, -2.5, 0.5, 3]],
  ["v", ["01234", "90210"], ["01234", "90210"]],
  ["v", ["12345678901234567890", "1"], ["12345678901234567890", "1"]],
  ["v", ['="007"', "=1+1"], ["007", "=1+1"]],
  ["v", ["1E5", "A7", "12"], ["1E5", "A7", "12"]],
  ["Zip code", ["90210"], ["90210"]],
  ["orderId", ["40012345678"], ["40012345678"]],
  ["v", ["TRUE", "false"], [true, false]],
  ["v", ["03/04/2024", "13/04/2024"], ["2024-04-03", "2024-04-13"]],
  ["v", ["3/4/2024", "4/13/2024 1:05 PM"], ["2024-03-04T00:00:00", "2024-04-13T13:05:00"]],
  ["v", ["3.4.2024", "4 Mar 2024", "2024-02-30"], ["2024-04-03", "2024-03-04", "2024-02-30"]],
  ["v", ["2024-03-04 12:00:00+0100"], ["2024-03-04T12:00:00+01:00"]],
  ["v", ["9:05 pm", "7:00:01"], ["21:05:00", "07:00:01"]],
])("a column %s of %j is typed as a whole", async (heading, cells, values) => {
  const { rows, warnings } = await fromText([`k;${heading}`, ...cells.map((cell) => `x;${cell}`)].join("\n"));
  expect([rows.map((each) => each[heading]), warnings]).toEqual([values, []]);
});

test("a date that could be read in two ways stays text, until date_order settles it", async () => {
  const unsettled = await fromText("day / 03/04/2024");
  expect([unsettled.rows, unsettled.warnings]).toEqual([[{ day: "03/04/2024" }], ["dates_ambiguous"]]);
  expect((await fromText("day / 03/04/2024", { date_order: "mdy" })).rows).toEqual([{ day: "2024-03-04" }]);
});

describe("a workbook", () => {
  const rows = (...all) => `<sheetData>${all.map((cells) => `<row>${cells.join("")}</row>`).join("")}</sheetData>`;
  const words = (list) => list.split(",").map((each) => (each ? word(each) : "<c/>"));
  const merged = (...areas) => `<mergeCells>${areas.map((area) => `<mergeCell ref="${area}"/>`).join("")}</mergeCells>`;
  const typed = rows(words("id,zip,day,moment,time,hours,done,test,found,copied,next,sum,error,typed,masked"), [
    word("007"),
    number(1234, 4),
    number(43_893, 1),
    number(43_893.5, 3),
    number(0.395_833_333_333_333, 5),
    number(1.5, 6),
    '<c t="b"><v>1</v></c>',
    '<c t="b"><f>B2&lt;0</f><v>0</v></c>',
    '<c t="b"><f>INDEX(G2:H2,1,1)</f><v>1</v></c>',
    '<c t="b"><f t="shared" si="0" ref="J2:K2">H2</f><v>0</v></c>',
    '<c t="b"><f t="shared" si="0"/><v>1</v></c>',
    "<c><f>6*7</f></c>",
    '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>',
    word("31/01/2024"),
    word("SECRET").replace("<c", '<c s="7"'),
  ]);
  const grouped = rows(
    words("Sales by region"),
    words("Region,,Year"),
    words(",Private,Q1,Q2"),
    [word("North"), word("SECRET"), number(1), number(2)],
    [word("SECRET"), "<c/>", number(3), number(731, 7)],
    [word("South"), "<c/>", number(5)],
    [word("SECRET")],
  ).replace(/<row>(?!.*<row>)/, '<row hidden="1">');
  const hiddenColumn = '<cols><col min="2" max="2" width="9" hidden="1"/></cols>';
  const path = workbook(
    [typed, row(word("SECRET")), hiddenColumn + grouped + merged("A1:D1", "A2:A3", "C2:D2", "A4:A5", "C6:D6"), ""],
    "",
    { states: ["visible", "hidden"], settings: 'date1904="1"' },
  );

  test("gives each visible sheet, with typed values, merged cells and nothing that was hidden", async () => {
    const { output, warnings } = await convert(path, "json");
    const dates = { day: "2024-03-04", moment: "2024-03-04T12:00:00", time: "09:30:00", hours: "PT36H00M00S" };
    expect(parsed(output)).toEqual({
      Tab0: [
        {
          id: "007",
          zip: "01234",
          ...dates,
          done: true,
          test: false,
          found: true,
          copied: false,
          next: true,
          sum: 42,
          error: "#DIV/0!",
          typed: "2024-01-31",
          masked: null,
        },
      ],
      Tab2: [
        { Region: "North", "Year Q1": 1, "Year Q2": 2 },
        { Region: "North", "Year Q1": 3, "Year Q2": null },
        { Region: "South", "Year Q1": 5, "Year Q2": null },
      ],
    });
    expect(warnings).toEqual(["hidden_cells_dropped", "title_dropped"]);
  });

  test("sheet takes a name", async () => {
    const { output } = await convert(path, "json", { options: { sheet: "tab2", include_hidden: true } });
    expect(Object.keys(parsed(output))).toEqual(["Tab2"]);
    expect(parsed(output).Tab2[1]["Year Q2"]).toBe(731);
    await expect(convert(path, "csv", { options: { sheet: "Costs" } })).rejects.toThrow('has "Tab0", "Tab2", "Tab3".');
    await expect(convert(path, "csv", { options: { sheet: "0" } })).rejects.toMatchObject({ code: "invalid_value" });
  });

  test.each(["csv", "json"])("all gives one %s a sheet, in a job only", async (to) => {
    const { outputs } = await run([path], [{ op: "convert", to, sheet: "all" }]);
    expect(outputs.map(({ name }) => name)).toEqual([`book-Tab0.${to}`, `book-Tab2.${to}`]);
    expect(outputs.map((output) => readFileSync(output.path, "utf8").includes("North"))).toEqual([false, true]);
    await expect(convert(path, to, { options: { sheet: "all" } })).rejects.toThrow("only a job");
  });
});
