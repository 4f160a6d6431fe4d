import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { LENIENT } from "../../src/engines/tables/worker/dialect";
import { readNumber } from "../../src/engines/tables/worker/numbers";
import { openCsv } from "../../src/engines/tables/worker/read-csv";
import { CsvSplitter } from "../../src/engines/tables/worker/split-csv";
import { wouldRun, writeCsv } from "../../src/engines/tables/worker/write-csv";
import { tempDir } from "../support/folders";
import { IS_THOROUGH } from "../support/thorough";

const path = join(tempDir("csv"), "table.csv");
const SEEDED = { seed: 7, numRuns: IS_THOROUGH ? 200 : 60 };

async function read(content) {
  if (content !== undefined) writeFileSync(path, content);
  return Array.fromAsync((await openCsv(path, {})).rows());
}

const cell = fc.string({ unit: fc.constantFrom(...'ab1é東 ,;|\t"\n'), maxLength: 6 }).map((text) => `x${text}`);
const tables = fc.integer({ min: 2, max: 5 }).chain((width) => {
  const headings = Array.from({ length: width }, (_, at) => `h${at}`);
  const row = fc.array(cell, { minLength: width, maxLength: width });
  return fc.array(row, { minLength: 1, maxLength: 6 }).map((rows) => [headings, ...rows]);
});

test("a table reads the same however it was saved", async () => {
  const saving = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    end: fc.constantFrom("\n", "\r\n", "\r"),
    tail: fc.constantFrom("", "\n", "\n\n\n", "\n\x1a"),
    encoding: fc.constantFrom(["", "utf8"], ["\ufeff", "utf8"], ["\ufeff", "utf16le"]),
    declared: fc.boolean(),
  });
  const property = fc.asyncProperty(tables, saving, async (rows, { delimiter, end, tail, encoding, declared }) => {
    const quote = (text) => (/["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text);
    const lines = [...(declared ? [`sep=${delimiter}`] : []), ...rows.map((row) => row.map(quote).join(delimiter))];
    const text = (lines.join("\n") + tail).replaceAll("\n", end);
    expect(await read(Buffer.from(encoding[0] + text, encoding[1]))).toEqual(rows);
  });
  await fc.assert(property, SEEDED);
});

test("any text, in any pieces, is split as csv-parse splits it", () => {
  function expected(text, delimiter) {
    const found = parse(text, { ...LENIENT, delimiter, raw: true });
    const swallowsRows = ({ record, raw }) =>
      record.some((cell) => /^".*\n/s.test(cell) && !raw.includes(`"${cell.replaceAll('"', '""')}"`));
    if (found.some(swallowsRows)) throw new Error("A quote is never closed.");
    return found.map(({ record }) => record);
  }
  function actual(pieces, delimiters) {
    const splitter = new CsvSplitter(delimiters);
    return [...pieces.flatMap((piece) => [...splitter.write(piece)]), ...splitter.end()];
  }
  function outcome(split) {
    try {
      return split();
    } catch {
      return "refused";
    }
  }
  const piece = fc.string({ unit: fc.constantFrom(...'aé ,,""\n'), maxLength: 5 });
  const property = fc.property(fc.array(piece), fc.constantFrom([","], [", ", ","], [" "]), (pieces, delimiters) => {
    expect(outcome(() => actual(pieces, delimiters))).toEqual(outcome(() => expected(pieces.join(""), delimiters)));
  });
  fc.assert(property, { ...SEEDED, numRuns: SEEDED.numRuns * 10 });
});

test("a row of over 8 MB is refused, and its line is named", async () => {
  await expect(read(`a,b\n"x\ny",1\n2,"${"é".repeat(4_300_000)}`)).rejects.toThrow("line 4 is over 8 MB");
});

test("what is written reads back unchanged", async () => {
  const property = fc.asyncProperty(tables, async (rows) => {
    await writeCsv({}, path, rows, false);
    expect(await read()).toEqual(rows);
  });
  await fc.assert(property, SEEDED);
});

test.each([
  ["1,5;2,5\n3,5;4,5", "1,5¦2,5/3,5¦4,5"],
  ["Sales, 2024\n\na;b\n1;2", "Sales, 2024//a¦b/1¦2"],
  ["price\n1,5\n2,75", "price/1,5/2,75"],
  ["note\none\ntwo; three\nfour", "note/one/two; three/four"],
  ["a;b;c\n1\n1;2\n1;2;3;4", "a¦b¦c/1/1¦2/1¦2¦3¦4"],
  ['size,name\n5" disk,"Big" Al', 'size¦name/5" disk¦"Big" Al'],
  ['id, name\n1, "Smith, Jo"', "id¦name/1¦Smith, Jo"],
])("%j is split where its author meant", async (csv, expected) => {
  expect((await read(csv)).map((row) => row.join("¦")).join("/")).toBe(expected);
});

test("amounts are read in each notation", () => {
  const notations = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH");
  const property = fc.property(fc.integer(), notations, (cents, locale) => {
    const written = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
    expect(Number(readNumber(written, undefined, ",").value)).toBe(cents / 100);
  });
  fc.assert(property, SEEDED);
});

test("the cells around 1,500 settle what it means", () => {
  expect([readNumber("1,500", ".", ";").value, readNumber("1,500", ",", ",").value]).toEqual(["1500", "1.500"]);
  expect(readNumber("192.168.100.200", ",", ";")).toBeUndefined();
});

test("only text that would run is taken for a formula", () => {
  const running = ["=1+1", " =A1", "@SUM(A1)", "+SUM(A1)", "-2+3", "-A1", "-1-A1", "-2+3+cmd|' /C calc'!A0"];
  const inert = ["-5", "-1.5E+20", "-5 kg", "-3 km/h", "+1 (555) 010-0100", "+49 30/1234", "-", "- milk", "a=b"];
  expect([...running, ...inert].filter(wouldRun)).toEqual(running);
});
