import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { spoolXlsxSheets } from "../../src/engines/tables/worker/xlsx/read";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";
import { number, row, word } from "../support/workbook";
import { excelWorkbook, randomRows, styleOf, UNUSUAL_FORMATS } from "./xlsx-samples";

const { convert } = documents;
const SEED = 20;
const ROWS = 300;
const OFFICE = "libreoffice.export";

const linesOf = ({ output }) => readFileSync(output, "utf8").split("\n");

function file(name, content) {
  const path = join(tempDir("table"), name);
  writeFileSync(path, content);
  return path;
}

describe("an xlsx is read as LibreOffice reads it", () => {
  const columns = '<cols><col min="3" max="4" width="9" hidden="1"/></cols>';
  const filter =
    '<autoFilter ref="A1:B9"><filterColumn colId="0"><filters><filter val="x"/></filters></filterColumn></autoFilter>';
  const merged = '<mergeCells><mergeCell ref="A2:F9"/></mergeCells>';

  test.each([
    ["csv", {}, "", filter + merged],
    ["csv", { include_hidden: true, escape_formulas: false }, 'date1904="1"', ""],
    ["json", { header_row: 0 }, "", ""],
  ])(
    "to %s with %j and '%s'",
    async (target, options, settings, after) => {
      const { rows, strings } = await randomRows(SEED + after.length + settings.length, ROWS, target === "json");
      const sheets = [row(word("secret")), row(), columns + rows + after, row(word("last"))];
      const book = { sheets, strings, settings, states: ["hidden"] };
      const ours = await convert(excelWorkbook(book), target, { options });
      const theirs = await convert(excelWorkbook({ ...book, forOffice: true }), target, { options });
      expect([ours.operations.includes(OFFICE), theirs.operations.includes(OFFICE)]).toEqual([false, true]);
      expect(linesOf(ours).length).toBeGreaterThan(ROWS / 2);
      expect(linesOf(ours)).toEqual(linesOf(theirs));
      expect(ours.messages).toEqual(theirs.messages);
    },
    60_000,
  );
});

// The comparison leaves these out of CSV, where LibreOffice 7.4 gives 1 and 0.
test("TRUE and FALSE keep their names in CSV", async () => {
  const path = excelWorkbook({ sheets: [row('<c t="b"><v>1</v></c><c t="b"><v>0</v></c>')] });
  expect(linesOf(await convert(path, "csv"))).toEqual(["TRUE,FALSE", ""]);
});

describe("LibreOffice is left", () => {
  function read(path) {
    const job = { input: path, folder: tempDir("spool"), warn() {}, progress() {} };
    return spoolXlsxSheets(job, { includeHidden: false, asShown: true }, {});
  }
  const withSheet = (xml) => excelWorkbook({ sheets: [row(word("plain")), xml] });

  test.each([
    ...UNUSUAL_FORMATS.map((format) => row(number(5, styleOf(format)))),
    row(number("1e-9")),
    row(number("1e15")),
    row(number(59, styleOf(14))),
    row(number(45355.123456789, styleOf(22))),
    row(number(-0.5, styleOf(21))),
    row(word("a_x0001_")),
    row("<c><f>1+1</f></c>"),
    row("<c><f>TODAY()</f><v>1</v></c>"),
    row('<c t="s"><v>0</v></c>'),
    row('<c r="B1"><v>1</v></c><c r="A1"><v>1</v></c>'),
    row('<c r="XFE1"><v>1</v></c>'),
    `${row(number(1))}<mergeCells><mergeCell ref="A1:B1"/></mergeCells>`,
    `<cols><col min="1" max="1" style="${styleOf(14)}"/></cols>${row("<c><v>45355</v></c>")}`,
    "<sheetData><row>",
  ])("a workbook with %s", async (xml) => {
    expect(await read(withSheet(xml))).toBeUndefined();
  });

  test("a row whose few bytes stand for very much text", async () => {
    const sheets = [row('<c t="s"><v>0</v></c>'.repeat(300))];
    expect(await read(excelWorkbook({ sheets, strings: [`<t>${"x".repeat(30_000)}</t>`] }))).toBeUndefined();
  });

  test("any damage that would change the rows", async () => {
    const { rows, strings } = await randomRows(SEED, 5);
    const whole = excelWorkbook({ sheets: [rows], strings });
    const rowsOf = async (path) => (await read(path))?.map((sheet) => Array.fromAsync(sheet.rows()))[0];
    const expected = await rowsOf(whole);
    expect(expected.length).toBeGreaterThan(0);
    const bytes = readFileSync(whole);
    const property = fc.asyncProperty(fc.noBias(fc.nat(bytes.length - 1)), async (at) => {
      const damaged = bytes.map((byte, position) => (position === at ? byte ^ 0x11 : byte));
      expect((await rowsOf(file("a.xlsx", damaged))) ?? expected).toEqual(expected);
    });
    await fc.assert(property, { seed: SEED, numRuns: 40 });
  });
});

describe("a CSV becomes the xlsx that LibreOffice makes of its ods", () => {
  const amount = fc
    .tuple(fc.integer(), fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH"), fc.nat(3))
    .map(([whole, locale, digits]) => (whole / 1000).toLocaleString(locale, { minimumFractionDigits: digits }));
  const computed = fc.integer({ min: 1 }).map((whole) => String(whole / 7));
  const text = fc.string({ unit: fc.constantFrom(..."a1é東 ,;\"'<&=\n\x01", "_x0041_"), maxLength: 6 });
  const odd = fc.constantFrom("", "007", "12345678901234567", "=1+1", "1E5", "2024-03-04", "TRUE", "word ".repeat(20));
  const rows = fc.array(fc.oneof(amount, computed, text, odd), { maxLength: 30, size: "max" });

  const HEIGHT = / height="(\d+)"/;

  /** LibreOffice's own rendering of a workbook, which shows each cell's value, format and text. */
  const cellsOf = async (path) => linesOf(await convert(path, "html")).filter((line) => /<td|<\/tr/.test(line));
  const widthsOf = (path) =>
    tool("unzip", "-p", path, "xl/worksheets/sheet1.xml").match(/(?<=<col [^>]*width=")[\d.]+/g);

  test("in values, formats, sizes and warnings", async () => {
    const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
    const lines = (await fc.sample(rows, { seed: SEED, numRuns: ROWS / 5 })).map((cells) =>
      cells.map(quoted).join(";"),
    );
    const path = file("a.csv", lines.join("\n"));
    const [ours, ods] = [await convert(path, "xlsx"), await convert(path, "ods")];
    const theirs = await convert(ods.output, "xlsx");
    expect([ours.operations, ours.messages]).toEqual([["tables.to_xlsx"], ods.messages]);
    const shown = [await cellsOf(ours.output), await cellsOf(theirs.output)];
    const [ourCells, theirCells] = shown.map((cells) => cells.map((line) => line.replace(HEIGHT, "")));
    expect(ourCells).toEqual(theirCells);
    const [ourHeights, theirHeights] = shown.map((cells) => cells.map((line) => Number(HEIGHT.exec(line)?.[1])));
    // A row may lack some of LibreOffice's spacing, but never a line, which is 15 pixels.
    expect(theirHeights.filter((height, at) => height > ourHeights[at] + 7)).toEqual([]);
    expect(Number(widthsOf(ours.output)[0])).toBeCloseTo(Number(widthsOf(theirs.output)[0]), 0);
  }, 60_000);
});

test("a CSV's text that looks like a short escape is the same for LibreOffice and for us", async () => {
  const csv = "img_x2_large,a_x41_b,a_x041_b\n";
  const { output } = await convert(file("a.csv", csv), "xlsx");
  const ods = await convert(output, "ods");
  for (const path of [output, ods.output]) expect(linesOf(await convert(path, "csv")).join("\n")).toBe(csv);
});

test("a long table goes to xlsx and back with progress, and can be cancelled", async () => {
  const csv = Array.from({ length: 30_000 }, (_, at) => `${at},a${at},b${at},same\n`).join("");
  const there = await convert(file("a.csv", csv), "xlsx");
  const back = await convert(there.output, "csv");
  expect(readFileSync(back.output, "utf8") === csv).toBe(true);
  for (const { progress } of [there, back]) expect(new Set(progress).size).toBeGreaterThan(2);

  const stop = new AbortController();
  const request = { signal: stop.signal, onProgress: () => stop.abort(new Error("Cancelled")) };
  await expect(convert(there.output, "csv", request)).rejects.toThrow("Cancelled");
}, 60_000);
