import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import iconv from "iconv-lite";
import { fullCatalog } from "../../src/catalog/catalog";
import { FORMATS } from "../../src/catalog/formats";
import { fileSource } from "../../src/core/file-source";
import { pageTable } from "../../src/engines/tables/worker/read-page";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { tool } from "../support/tools";
import { detectorRig } from "./rig";

const { convert } = documents;
const { detectType } = await detectorRig();

function saved(name, content) {
  const path = join(tempDir(), name);
  writeFileSync(path, content);
  return path;
}

/** Saves the file, and checks that it gets its real type however it is declared. */
async function exported(name, source, content) {
  const path = saved(name, content);
  const { mime } = FORMATS[source];
  for (const declared of [FORMATS[name.slice(-3)].mime, mime, "application/octet-stream"]) {
    expect(await detectType(fileSource(path, Bun.file(path).size), declared, name)).toEqual({ mime, matches: true });
  }
  return path;
}

const ROWS = [
  ["Имя", "Код", "Счёт", "Штук"],
  ["Пётр Иванов", "00123", "4000123456789012345", "12"],
];
const cyrillic = (text) => iconv.encode(text, "windows-1251");
const delimited = (separator) => ROWS.map((row) => `${row.join(separator)}\r\n`).join("");
const TABLE = `<table>${ROWS.map((row) => `<tr><td>${row.join("<td>")}`).join("")}</table>`;

function mhtml(...parts) {
  const bodies = parts.map(
    ([headers, bytes]) =>
      `--b\r\n${headers}\r\nContent-Transfer-Encoding: base64\r\n\r\n${bytes.toString("base64")}\r\n`,
  );
  return `MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n boundary="b"\r\n\r\n${bodies.join("")}--b--\r\n`;
}

function excelXml(rows) {
  const cell = (text) => `<Cell><Data ss:Type="${text === "12" ? "Number" : "String"}">${text}</Data></Cell>`;
  return `\n<?xml version="1.0" encoding="windows-1251"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="A"><Table>${rows.map((row) => `<Row>${row.map(cell).join("")}</Row>`).join("")}</Table></Worksheet></Workbook>`;
}

test.each([
  ["html", cyrillic(`<meta charset="windows-1251">${TABLE}`)],
  ["csv", cyrillic(delimited(";").replace("00123", '="00123"'))],
  ["tsv", Buffer.from(`\ufeff${delimited("\t")}`, "utf16le")],
  ["spreadsheetml", cyrillic(excelXml(ROWS))],
  [
    "mhtml",
    mhtml(
      ["Content-Type: text/html", Buffer.from('<frameset><frame src="sheet001.htm"></frameset>')],
      ["Content-Type: text/html; charset=windows-1251\r\nContent-Location: sheet001.htm", cyrillic(TABLE)],
    ),
  ],
])("%s named .xls keeps its letters, zeros and long ids", async (source, content) => {
  const path = await exported("report.xls", source, content);
  const csv = await convert(path, "csv", { source });
  expect(readFileSync(csv.output, "utf8").replace("\ufeff", "").trim().split(/\r?\n/)).toEqual(ROWS.map(String));
  const { output } = await convert(path, "xlsx", { source });
  const strings = tool("bsdtar", "-xOf", output, "xl/sharedStrings.xml");
  for (const text of ROWS[1].slice(0, 3)) expect(strings).toContain(`>${text}<`);
  expect(tool("bsdtar", "-xOf", output, "xl/worksheets/sheet1.xml")).toContain('t="n"><v>12</v>');
});

test("Excel XML that is cut off is refused", async () => {
  const path = saved("a.xls", cyrillic(excelXml(ROWS).slice(0, -60)));
  await expect(convert(path, "csv", { source: "spreadsheetml" })).rejects.toMatchObject({ code: "corrupt_input" });
});

test("Excel XML keeps a truth value", async () => {
  const path = saved("a.xls", excelXml([["a", "1"]]).replace('"String">1', '"Boolean">1'));
  expect(readFileSync((await convert(path, "csv", { source: "spreadsheetml" })).output, "utf8")).toContain("a,TRUE");
});

test("Excel XML keeps a hidden sheet hidden, even the first", async () => {
  const options = '<WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel"><Visible>SheetHidden</Visible>';
  const hidden = `<Worksheet ss:Name="H"><Table><Row><Cell><Data ss:Type="String">Buried</Data></Cell></Row></Table>
    ${options}</WorksheetOptions></Worksheet>`;
  const path = saved("a.xls", excelXml([["a"], ["b"]]).replace("<Worksheet", `${hidden}$&`));
  const { output } = await convert(path, "json", { source: "spreadsheetml" });
  expect(JSON.parse(readFileSync(output, "utf8"))).toEqual({ A: [{ a: "b" }] });
});

test("a table in Word XML needs no list of its columns", async () => {
  const cells = ["Left", "Right"].map((text) => `<w:tc><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:tc>`).join("");
  const xml = readFileSync(samplePath("wordml"), "utf8").replace("<w:p/>", `<w:tbl><w:tr>${cells}</w:tr></w:tbl>`);
  const { output } = await convert(saved("a.doc", xml), "pdf", { source: "wordml" });
  expect(tool("pdftotext", "-layout", output, "-")).toMatch(/Left +Right/);
});

test("Word XML named .doc keeps its letters, and does not show its hidden text", async () => {
  const xml = readFileSync(samplePath("wordml"), "utf8")
    .replace("?>", ' encoding="windows-1251"?>')
    .replace("<w:r>", "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Buried</w:t></w:r>$&");
  const path = await exported("a.doc", "wordml", cyrillic(xml.replace("Quarterly", "Квартальный")));
  const { output } = await convert(path, "pdf", { source: "wordml" });
  expect(tool("pdftotext", output, "-")).toStartWith("Квартальный report");
});

test("MHTML named .doc shows its pictures, by address and by id", async () => {
  const page = '<meta charset="windows-1251"><p>Привет</p><img src="a files/1.png?a&amp;b"><img src="cid:two@x">';
  const content = mhtml(
    ['Content-Type: text/html; charset="us-ascii"\r\nContent-Location: file:///C:/1/a.htm', cyrillic(page)],
    ["Content-Type: image/png\r\nContent-Location: file:///C:/1/a%20files/1.png?a&b", readFileSync(samplePath("png"))],
    ["Content-Type: application/octet-stream\r\nContent-ID: <two@x>", readFileSync(samplePath("jpg"))],
  );
  const { output, warnings } = await convert(await exported("a.doc", "mhtml", content), "pdf", { source: "mhtml" });
  expect(warnings).toBeEmpty();
  expect(tool("pdftotext", output, "-").trim()).toBe("Привет");
  expect(tool("pdfimages", "-list", output).match(/ image +64 +48/g)).toHaveLength(2);

  const cut = await convert(saved("cut.doc", content.slice(0, -9)), "txt", { source: "mhtml" });
  expect(cut.warnings).toContain("content_missing");
});

const rowsOf = (html) => Array.fromAsync(pageTable(html, () => {}).rows());

test.each([
  ["<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d</table>", "a|b|/|c|d"],
  ["<style>p{}</style><h1>Title</h1><table><tr><td>a<br>b<td>&nbsp;<td>R&amp;D</table>End", "Title/a\nb||R&D/End"],
  ['<table><tr><td><table><tr><td>="007"<td>b</table></td></tr></table>', "007|b"],
  ["<tr><td>a</td><td>b</td></tr>", "a|b"],
])("the cells of %s stay in their places", async (html, expected) => {
  expect((await rowsOf(html)).map((row) => row.join("|")).join("/")).toBe(expected);
});

test("any table comes back cell for cell", async () => {
  const cell = fc.stringMatching(/^[a-z0-9<>&"é,]{1,8}$/);
  const property = fc.asyncProperty(fc.array(fc.array(cell, { minLength: 1 }), { minLength: 1 }), async (rows) => {
    const markup = rows.map((row) => `<tr>${row.map((text) => `<td> ${Bun.escapeHTML(text)}\n`).join("")}`);
    expect(await rowsOf(`<table>${markup.join("")}</table>`)).toEqual(rows);
  });
  await fc.assert(property, { seed: 13 });
});

const withoutDeclaration = (xml) => xml.replace(/<\?.*?\?>/g, "").trim();

test.each(["txt", "docx", "odt", "rtf", "epub"])("Excel XML with no declaration converts to %s", async (target) => {
  const path = await exported("a.xls", "spreadsheetml", cyrillic(withoutDeclaration(excelXml(ROWS))));
  const options = { encoding: "windows-1251" };
  const { output, warnings } = await convert(path, target, { source: "spreadsheetml", options });
  const text = ["txt", "rtf"].includes(target) ? readFileSync(output, "utf8") : tool("bsdtar", "-xOf", output);
  expect(text).toContain("4000123456789012345");
  expect(text).not.toContain("ss:Type");
  if (target !== "rtf") expect(text).toContain("Пётр Иванов");
  expect(warnings).not.toContain("content_missing");
});

test("text that passes for another format keeps the targets of the type that it is sent as", async () => {
  const excel = withoutDeclaration(excelXml(ROWS));
  const word = withoutDeclaration(readFileSync(samplePath("wordml"), "utf8"));
  const page = mhtml(["Content-Type: text/html", Buffer.from(TABLE)]);
  const script = Buffer.from(`#!/bin/sh\n${"echo hello\n".repeat(7000)}`);
  const installer = Buffer.concat([script, readFileSync(samplePath("zip"))]);
  const catalog = fullCatalog();
  for (const content of [excel, word, page, installer]) {
    const path = saved("upload", content);
    for (const [declared, targets] of [
      ["application/octet-stream", "pdf zip docx odt rtf txt html epub"],
      [FORMATS.doc.mime, "pdf zip docx odt rtf txt html epub"],
      [FORMATS.xls.mime, "pdf zip xlsx ods csv html"],
      ["message/rfc822", ""],
    ]) {
      const { mime, matches } = await detectType(fileSource(path, Bun.file(path).size), declared, "upload");
      expect(matches, `${mime} as ${declared}`).toBe(true);
      for (const target of targets.match(/\w+/g) ?? []) {
        expect(() => catalog.accept({ sourceMime: mime, target, options: { encoding: "utf-8" } }, true)).not.toThrow();
      }
    }
  }
});
