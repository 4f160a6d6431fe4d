import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { documents } from "../support/document";
import { inputPath, tempDir } from "../support/folders";
import { tool } from "../support/tools";
import { number, row, word, workbook } from "../support/workbook";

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

describe("what the author hid", () => {
  const rows = `<row>${word("left")}${word("SECRET1")}${word("right")}</row><row hidden="1">${word("SECRET2")}</row><row>${word("last")}</row>`;
  const first = `<cols><col min="2" max="2" width="9" hidden="1"/></cols><sheetData>${rows}</sheetData>`;
  const area = (at) => `<definedName name="_xlnm.Print_Area" localSheetId="${at}">Tab${at}!$A$1:$B$2</definedName>`;
  const layout = { states: ["hidden", "visible", "veryHidden"], names: area(0) + area(2) };
  const path = workbook([row(word("SECRET3")), first, row(word("SECRET4"))], "", layout);

  test.each(["original", "xlsx", "ods"])(
    "stays hidden in pdf, html and csv, from the %s",
    async (format) => {
      const source = format === "original" ? path : (await convert(path, format)).output;
      expect(pdfText((await convert(source, "pdf")).output)).toBe("left right last");
      expect(text(await convert(source, "html"))).toMatch(/^(?!.*SECRET).*left.*right.*last/s);
      const csv = await convert(source, "csv");
      expect([text(csv), csv.warnings]).toEqual(["left,right\nlast,\n", ["sheets_dropped", "hidden_cells_dropped"]]);
      const all = await convert(source, "csv", { options: { include_hidden: true } });
      expect(text(all)).toBe("left,SECRET1,right\nSECRET2,,\nlast,,\n");
      expect(text(await convert(source, "csv", { options: { sheet: 3 } }))).toBe("SECRET4\n");
    },
    120_000,
  );

  test("stays hidden in an ods that names no active sheet", async () => {
    const bare = join(tempDir("sheet"), "bare.ods");
    tool("bsdtar", "--format=zip", "-cf", bare, "--exclude=settings.xml", `@${(await convert(path, "ods")).output}`);
    expect(pdfText((await convert(bare, "pdf")).output)).toBe("left right last");
  });

  test.each(["csv", "pdf", "html"])("is not shown in %s for want of anything else", async (target) => {
    const error = await failure(
      convert(workbook([row(), row(word("SECRET"))], "", { states: ["visible", "hidden"] }), target),
    );
    expect([error?.code, error?.message]).toEqual(["nothing_to_convert", expect.stringContaining("hidden")]);
  });
});

describe("formulas that LibreOffice cannot calculate", () => {
  const formula = (source, stored, type = "n") => `<c t="${type}"><f>${source}</f><v>${stored}</v></c>`;
  const cells = row(
    formula("_xlfn.GROUPBY(1,2)", 5),
    formula("IFERROR(_xll.Price(&quot;x&quot;),0)", 6),
    formula("_xlfn.PY(1)", "Łódź &amp; co", "str"),
    '<c r="D1"><f t="shared" si="0" ref="D1:E1">MyMacro(A1)</f><v>7</v></c><c r="E1"><f t="shared" si="0"/><v>8</v></c>',
    formula("Outer+1", 9),
    formula("'[1]Other book'!A1", 10),
    formula("A1+B1+SUM(D1:G1)", 1),
  );
  const names =
    '<definedName name="Outer">Inner*2</definedName><definedName name="Inner">_xlfn.PIVOTBY(1)</definedName>';

  test("keep their stored results, from which the others are recalculated", async () => {
    const path = workbook([cells], 'fullCalcOnLoad="1"', { names });
    const csv = await convert(path, "csv");
    expect([text(csv), csv.warnings]).toEqual(["5,6,Łódź & co,7,8,9,10,45\n", []]);
    const xlsx = await convert(path, "xlsx");
    expect(xlsx.warnings).toContain("formulas_replaced");
    expect(part(xlsx.output, "xl/worksheets/sheet1.xml")).toMatch(/SUM\(D1:G1\)<\/f><v>45</);
  });

  test("Excel 365's lookups and dynamic arrays give Excel's results", async () => {
    const csv = text(await convert(inputPath("excel365-functions.xlsx"), "csv"));
    expect(csv).toEndWith("xlookup,47\nlet,62\nsort,47\nsort2,31\nsum,109\niferror,31\n");
  });

  test("keep their stored results in an ods", async () => {
    const { output } = await convert(workbook([row(formula("IFERROR(ABS(-4),0)", 4), formula("A1*2", 8))]), "ods");
    const folder = tempDir("ods");
    tool("unzip", "-q", output, "-d", folder);
    const content = join(folder, "content.xml");
    writeFileSync(content, readFileSync(content, "utf8").replace("ABS(", "COM.MICROSOFT.GROUPBY("));
    const path = join(tempDir("sheet"), "newer.ods");
    tool("bsdtar", "--format=zip", "-cf", path, "-C", folder, "mimetype", "META-INF", "content.xml", "styles.xml");
    const xlsx = await convert(path, "xlsx");
    expect([text(await convert(xlsx.output, "csv")), xlsx.warnings]).toEqual(["4,8\n", ["formulas_replaced"]]);
  });

  test.each([
    ["", ""],
    ["<v></v>", ""],
    ["<v>0</v>", 'fullCalcOnLoad="1"'],
  ])("are warned of when they hold '%s' with '%s'", async (stored, calculation) => {
    const path = workbook([row(`<c><f>IFERROR(_xlfn.GROUPBY(1),0)</f>${stored}</c>`)], calculation);
    expect((await convert(path, "csv")).warnings).toEqual(["formulas_uncalculated"]);
  });

  test("do not include older functions, or text that looks like a call", async () => {
    const known = [
      "EDATE(1,1)",
      "EOMONTH(1,1)+WORKDAY(1,1)+YEARFRAC(1,2)+XIRR(1,2)+RANDBETWEEN(1,2)+MROUND(1,2)+ISEVEN(2)+CONVERT(1,2,3)",
      "_xlfn.STDEV.S(1,2)",
      "IF(AND(TRUE(),NOT(0)),1)",
      "_xlfn.CONCAT(1)",
      'LEN("no(such)[1]")',
      "NETWORKDAYS(1,9)",
      "ERROR.TYPE(NA())",
      "_xlfn.IFS(1,2)",
      "CUMIPMT(0.1,2,3,1,1,0)",
      "_xlfn.FORMULATEXT(A1)",
    ];
    expect((await convert(workbook([row(...known.map((source) => formula(source, 1)))]), "xlsx")).messages).toEqual([]);
  });
});
