import { describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { documents } from "../support/document";
import { inputPath, tempDir } from "../support/folders";
import { tool } from "../support/tools";

const { convert } = documents;
const pdfText = (path, ...flags) => tool("pdftotext", "-layout", ...flags, path, "-").replace(/\s+/g, " ");
const part = (path, name) => tool("unzip", "-p", path, name);
const text = ({ output }) => readFileSync(output, "utf8");
const failure = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );

function file(name, content) {
  const path = join(tempDir("sheet"), name);
  writeFileSync(path, content);
  return path;
}

/** An xlsx as a script writes it. Cell styles: 1 date, 2 money, 3 date and time, 4 postcode. */
function workbook(sheets, calculation = "") {
  const base = "http://schemas.openxmlformats.org";
  const [main, relation] = [`xmlns="${base}/spreadsheetml/2006/main"`, `${base}/officeDocument/2006/relationships`];
  const links = (pairs) =>
    `<Relationships xmlns="${base}/package/2006/relationships">${pairs.map(([type, target], at) => `<Relationship Id="r${at}" Type="${relation}/${type}" Target="${target}"/>`).join("")}</Relationships>`;
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${base}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/xl/workbook.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
    "_rels/.rels": links([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": links([
      ...sheets.map((_, at) => ["worksheet", `s${at}.xml`]),
      ["styles", "styles.xml"],
    ]),
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${relation}"><fileVersion appName="xl"/><sheets>${sheets.map((_, at) => `<sheet name="Tab${at}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets><calcPr calcId="1" ${calculation}/></workbook>`,
    "xl/styles.xml": `<styleSheet ${main}><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts><cellStyleXfs><xf/></cellStyleXfs><cellXfs>${[0, 14, 4, 22, 164].map((id) => `<xf numFmtId="${id}" xfId="0" applyNumberFormat="1"/>`).join("")}</cellXfs></styleSheet>`,
    ...Object.fromEntries(sheets.map((xml, at) => [`xl/s${at}.xml`, `<worksheet ${main}>${xml}</worksheet>`])),
  };
  const folder = tempDir("xlsx");
  for (const [name, xml] of Object.entries(parts)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), xml);
  }
  const path = join(tempDir("sheet"), "book.xlsx");
  tool("bsdtar", "--format=zip", "-cf", path, "-C", folder, "[Content_Types].xml", "_rels", "xl");
  return path;
}

const row = (...cells) => `<sheetData><row>${cells.join("")}</row></sheetData>`;
const word = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const headings = (count) => row(...Array.from({ length: count }, (_, at) => word(`col${at + 1}`)));

describe("from CSV", () => {
  test("only plain numbers become numbers, and no formula runs", async () => {
    const kept = ["00123", "1234567890123456789", "+49 30 1234", "1E5", "SEPT2", "2024-03-04", "=1+1", "TRUE"];
    const { output } = await convert(file("a.csv", `${kept.join(";")}\n1.234,50;-7;2,5\n`), "xlsx");
    for (const value of kept) expect(part(output, "xl/sharedStrings.xml")).toContain(`>${value}<`);
    expect(part(output, "xl/worksheets/sheet1.xml")).toMatch(/<v>1234.5<\/v>.*<v>-7<\/v>.*<v>2.5<\/v>/);
    expect(part(output, "xl/worksheets/sheet1.xml")).not.toMatch(/<f[ >]/);
  }, 60_000);

  test("a pdf prints the cells as written, and nothing else", async () => {
    const { output } = await convert(file("a.tsv", "Price\tSum\n1.50\t1,234,567,890.10\n2,50\t1.234,00\n"), "pdf");
    expect(pdfText(output)).toBe("Price Sum 1.50 1,234,567,890.10 2,50 1.234,00");
  });

  test.each(["xlsx", "ods"])("values survive a trip through %s", async (format) => {
    const csv = 'a,"two\nlines","  x  y ",<&>\n,,,\n007,"say ""hi""",0.000123456789012,y\n東京,1,2,3\n';
    const { output } = await convert(file("a.csv", csv), format);
    expect(text(await convert(output, "csv"))).toBe(csv);
  });

  test("delimiter and encoding override detection", async () => {
    const path = file("a.csv", Buffer.from("\xe4:b,c\n", "latin1"));
    const options = { delimiter: ":", encoding: "windows-1251" };
    expect(text(await convert(path, "csv", { options }))).toBe('д,"b,c"\n');
  });

  test.each([
    ["\n \n", "nothing_to_convert", "no data"],
    ['a,b\n"x\ny",1\n2,"open\n3,4\n', "corrupt_input", "line 4"],
    ['a,b\n1,"open\n2,"closed"\n', "corrupt_input", "line 2"],
    ["x,".repeat(16_385), "limit_exceeded", "16,384 columns"],
    ["x".repeat(32_768), "limit_exceeded", "32,767 characters"],
    [`${"\n".repeat(1_048_576)}x`, "limit_exceeded", "1,048,576 rows"],
  ])(
    "refusal %# names its cause",
    async (csv, code, cause) => {
      const error = await failure(convert(file("a.csv", csv), "xlsx"));
      expect([error?.code, error?.message]).toEqual([code, expect.stringContaining(cause)]);
    },
    60_000,
  );
});

describe("to CSV", () => {
  test("numbers are exact, dates are ISO, and formulas are escaped unless that is turned off", async () => {
    const numbers = [number(1234.56789012345, 2), number(45355, 1), number(45355.5, 3), number(501, 4)];
    const path = workbook([row(...numbers, word("=1+1"), word("-5 kg")), row()]);
    const result = await convert(path, "csv");
    expect(text(result)).toBe("1234.56789012345,2024-03-04,2024-03-04 12:00:00,00501,'=1+1,-5 kg\n");
    expect(result.warnings).toEqual(["formulas_escaped"]);
    expect(text(await convert(path, "csv", { options: { escape_formulas: false } }))).toContain(",=1+1,");
  });

  test("one sheet is exported, with a warning unless it was picked", async () => {
    const path = workbook([row(), row(word("one")), row(word("two"))]);
    const [first, picked] = [await convert(path, "csv"), await convert(path, "csv", { options: { sheet: 3 } })];
    expect([text(first), first.warnings, text(picked), picked.warnings]).toEqual([
      "one\n",
      ["sheets_dropped"],
      "two\n",
      [],
    ]);
    const error = await failure(convert(path, "csv", { options: { sheet: 4 } }));
    expect([error.code, error.message]).toEqual(["invalid_range", expect.stringContaining("3 sheets")]);
  });

  test.each([
    ["<v>7</v>", "", "7"],
    ["<v>7</v>", 'fullCalcOnLoad="1"', "42"],
    ["<v>0</v>", 'fullCalcOnLoad="1"', "42"],
    ["<v></v>", "", "42"],
    ["", "", "42"],
  ])("a formula holding '%s' with '%s' gives %s", async (stored, calculation, expected) => {
    const path = workbook([row(number(21), `<c><f>A1*2</f>${stored}</c>`)], calculation);
    expect(text(await convert(path, "csv"))).toBe(`21,${expected}\n`);
  });
});

describe("printing", () => {
  test("a wide sheet is turned and fitted, unless fit_width is off", async () => {
    const { output, warnings } = await convert(inputPath("wide.xlsx"), "pdf");
    expect([pdfText(output, "-l", "1"), warnings]).toEqual([expect.stringMatching(/^col1 .*col18$/), []]);
    const [, width, height] = /size: +([\d.]+) x ([\d.]+)/.exec(tool("pdfinfo", output));
    expect(Number(width)).toBeGreaterThan(Number(height));
    const spread = await convert(inputPath("wide.xlsx"), "pdf", { options: { fit_width: false } });
    expect(pdfText(spread.output, "-l", "1")).not.toContain("col18");
  });

  test("a sheet's own scale and header are kept", async () => {
    const setUp = '<pageSetup scale="90"/><headerFooter><oddHeader>Mine</oddHeader></headerFooter>';
    const { output } = await convert(workbook([headings(18) + setUp]), "pdf");
    expect(pdfText(output, "-l", "1")).toMatch(/^Mine col1 (?!.*col18)/);
  });

  test("tiny print is reported", async () => {
    expect((await convert(workbook([headings(60)]), "pdf")).warnings).toEqual(["small_print"]);
  });

  test("long numbers and dates are not printed as ###", async () => {
    const { output } = await convert(workbook([row(number(123456789012.5, 2), number(45355.5, 3))]), "pdf");
    expect(pdfText(output)).toMatch(/^123,456,789,012.50 ?\S*2024 12:00$/);
  });

  test("LibreOffice's stock header and footer are not printed", async () => {
    const { output } = await convert(file("a.csv", "only\n"), "ods");
    const bare = join(tempDir("sheet"), "bare.ods");
    tool("bsdtar", "--format=zip", "-cf", bare, "--exclude=styles.xml", `@${output}`);
    expect(pdfText((await convert(bare, "pdf")).output)).toBe("only");
  });

  test("an empty workbook is refused", async () => {
    expect((await failure(convert(workbook([row()]), "pdf"))).code).toBe("nothing_to_convert");
  });
});
