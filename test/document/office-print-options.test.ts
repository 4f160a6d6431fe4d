import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createCatalog } from "../../src/catalog/catalog";
import { CHROMIUM } from "../../src/catalog/operations/chromium";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import { textOf } from "../support/pdf";
import { tool } from "../support/tools";
import { frame, odf, slide, written } from "./office-fixtures";

const print = (input, options) => documents.convert(input, "pdf", { options });
const objectsOf = (path) => tool("qpdf", "--json", "--json-key=qpdf", path);
const pageSizes = (path) =>
  [...tool("pdfinfo", "-l", "99", path).matchAll(/size: +([\d.]+) x ([\d.]+)/g)].map((size) =>
    size.slice(1).map(Math.round),
  );
/** The width and the encoding of the first picture. */
const pictureOf = (path) =>
  tool("pdfimages", "-list", path)
    .split("\n")[2]
    .trim()
    .split(/ +/)
    .filter((_, at) => at === 3 || at === 8);

const text = (content) => `<text:p>${content}</text:p>`;
const comment = (words) => `<office:annotation><dc:creator>Ada Private</dc:creator>${text(words)}</office:annotation>`;
const STYLE = 'xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"';
const FORM = 'xmlns:form="urn:oasis:names:tc:opendocument:xmlns:form:1.0"';

const PHOTO = join(tempDir("photo"), "photo.png");
tool("convert", "-seed", "1", "-size", "900x300", "plasma:", "-depth", "8", PHOTO);
const picture = frame(
  `<draw:image><office:binary-data>${readFileSync(PHOTO).toString("base64")}</office:binary-data></draw:image>`,
);
const input = (id, value) =>
  `<form:text form:name="city" form:id="${id}" xml:id="${id}" form:current-value="${value}"/>`;
const control = (id) =>
  `<draw:control text:anchor-type="as-char" svg:width="4cm" svg:height="1cm" draw:control="${id}"/>`;

/** Its second chapter starts again at page 1, which is a right-hand page. */
const REPORT = odf(
  "odt",
  `<office:forms ${FORM}><form:form form:name="f">${input("a", "Lisbon")}${input("b", "Porto")}</form:form></office:forms>
  <text:h text:outline-level="1">Scope<text:bookmark text:name="summary"/></text:h>
  ${text(`See the <text:a xlink:href="../annex.odt">annex</text:a>${comment("Is this still true? Проверьте")} now${comment("Second thought")}`)}
  ${text('Dear <text:placeholder text:placeholder-type="text">&lt;Recipient&gt;</text:placeholder>')}
  ${text(control("a") + control("b"))}${text(picture.replace("<draw:frame", '$& text:anchor-type="as-char"'))}
  <text:p text:style-name="chapter">Results</text:p>`,
  {
    head: `<office:automatic-styles ${STYLE}><style:style style:name="chapter" style:family="paragraph" style:master-page-name="Standard">
      <style:paragraph-properties style:page-number="1"/></style:style></office:automatic-styles>`,
    extra: {
      "styles.xml": `<office:document-styles xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0"><office:master-styles><style:master-page style:name="Standard"/></office:master-styles></office:document-styles>`,
    },
  },
);

test("each option for a text changes its PDF, and none lasts into the next job", async () => {
  const changed = await print(REPORT, {
    landscape: true,
    skip_empty_pages: false,
    placeholders: true,
    bookmarks: false,
    named_destinations: true,
    relative_links: false,
    links_to_pdf: true,
    shared_field_names: true,
    lossless_images: true,
    max_image_dpi: 75,
  });
  const usual = await print(REPORT, { placeholders: false });
  expect([...changed.messages, ...usual.messages]).toEqual([]);
  const facts = ({ output }) => ({
    isWide: pageSizes(output).map(([width, height]) => width > height),
    placeholder: /recipient/i.test(textOf(output)),
    bookmarks: objectsOf(output).includes('"/Outlines"'),
    destination: tool("pdfinfo", "-dests", output).includes('"summary"'),
    link: /"u:([^"]*annex[^"]*)"/.exec(objectsOf(output))[1],
    fieldNames: new Set(objectsOf(output).match(/"\/T": "u:city.*"/g)).size,
    picture: pictureOf(output),
  });
  expect(facts(usual)).toEqual({
    isWide: [false, false],
    placeholder: false,
    bookmarks: true,
    destination: false,
    link: "annex.odt",
    fieldNames: 2,
    picture: ["900", "jpeg"],
  });
  expect(facts(changed)).toEqual({
    isWide: [true, true, true],
    placeholder: true,
    bookmarks: false,
    destination: true,
    link: expect.stringMatching(/^(file:\/\/)?\/uploaded\/annex\.pdf$/),
    fieldNames: 1,
    picture: [expect.stringMatching(/^26\d$/), "image"],
  });

  const flat = await print(REPORT, { form_fields: false, margin_comments: true, image_quality: 10 });
  expect(flat.messages).toEqual([]);
  expect(objectsOf(flat.output)).not.toMatch(/"\/(Widget|Popup)"|"\/Subtype": "\/Text"/);
  for (const words of ["Lisbon", "Porto", "Is this still true? Проверьте", "Second thought", "Author 1"]) {
    expect(textOf(flat.output)).toContain(words);
  }
  expect(pageSizes(flat.output)).toEqual(pageSizes(usual.output).map(([width, height]) => [width + 170, height]));
  expect(Bun.file(flat.output).size).toBeLessThan(Bun.file(usual.output).size / 2);
});

const cell = (content, inside = "") => `<table:table-cell>${inside}${text(content)}</table:table-cell>`;
const rows = (count, columns, content) =>
  Array.from({ length: count }, (_, row) => {
    return `<table:table-row>${Array.from({ length: columns }, (_, column) => content(row, column)).join("")}</table:table-row>`;
  }).join("");

const WORKBOOK = odf(
  "ods",
  `<table:table table:name="Wide" table:protected="true" table:print-ranges="Wide.A1:Wide.B2">${rows(70, 20, (row, column) => cell(`r${row}c${column}`))}</table:table>
  <table:table table:name="Secret" table:style-name="off">${rows(1, 1, () => cell("Salaries"))}</table:table>
  <table:table table:name="Small"><table:shapes>${frame(`<draw:text-box>${text("Faraway")}</draw:text-box>`).replace('x="2cm"', 'x="60cm"')}</table:shapes>${rows(1, 1, () => cell("Total"))}</table:table>`,
  {
    head: `<office:automatic-styles><style:style style:name="off" style:family="table">
      <style:table-properties table:display="false"/></style:style></office:automatic-styles>`,
  },
);

test("single_page_sheets prints each whole sheet on one page, and a hidden one only with hidden_sheets", async () => {
  const shown = await print(WORKBOOK, { single_page_sheets: true });
  expect(pageSizes(shown.output).map(([width]) => width > 1200)).toEqual([true, true]);
  expect(textOf(shown.output)).toMatch(/r69c19.*Total.*Faraway/);
  expect(textOf(shown.output)).not.toContain("Salaries");
  const all = await print(WORKBOOK, { single_page_sheets: true, hidden_sheets: true });
  expect(pageSizes(all.output)).toHaveLength(3);
  expect(textOf(all.output)).toContain("Salaries");
  expect([...shown.messages, ...all.messages]).toEqual([]);
});

test("a crowded page gets as many columns of comments as it needs", async () => {
  const crowded = odf(
    "ods",
    `<table:table>${rows(20, 3, (row, column) => cell("x", comment(`Note${row}x${column}`)))}</table:table>`,
  );
  const { output, messages } = await print(crowded, { margin_comments: true, comments: true });
  expect(new Set(textOf(output).match(/Note\d+x\d/g)).size).toBe(60);
  expect(objectsOf(output).match(/"\/Subtype": "\/Text"/g)).toHaveLength(60);
  expect(messages).toEqual([]);
});

test("only_notes prints notes pages in place of the slides, and transitions keeps their effects", async () => {
  const notes = `<presentation:notes>${frame(`<draw:text-box>${text("Smile")}</draw:text-box>`).replace("<draw:frame", '$& presentation:class="notes"')}</presentation:notes>`;
  const deck = odf("odp", slide("Opening", 'draw:style-name="fade"', notes), {
    head: `<office:automatic-styles><style:style style:name="fade" style:family="drawing-page">
      <style:drawing-page-properties presentation:transition-style="dissolve"/></style:style></office:automatic-styles>`,
  });
  const { output, messages } = await print(deck, { only_notes: true });
  expect([textOf(output), pageSizes(output).length, messages]).toEqual(["Smile", 1, []]);
  expect(objectsOf((await print(deck, { transitions: true })).output)).toContain('"/Dissolve"');
});

test.each([
  ["a text", () => odf("odt", text(""))],
  ["a workbook", () => odf("ods", "<table:table/>")],
  ["plain text", () => written("blank.txt", " \n")],
  ["a CSV", () => written("blank.csv", ",,\n")],
])("allow_blank gives a blank page for %s that is empty", async (_, make) => {
  const { output, messages } = await print(make(), { allow_blank: true });
  expect([pageSizes(output).length, textOf(output), messages]).toEqual([1, "", []]);
});

test("paper and landscape set the page of a file that has none", async () => {
  const plain = await print(written("plain.txt", "Hello"), { paper: "letter" });
  const table = await print(written("table.csv", "a,b\n1,2\n"), { paper: "a5", landscape: true });
  expect([...pageSizes(plain.output), ...pageSizes(table.output)]).toEqual([
    [612, 792],
    [595, 420],
  ]);
});

test("without Chromium, a blank web page still gets its paper", async () => {
  const { engines } = documents;
  const { catalog } = engines;
  engines.catalog = createCatalog(engines.installed.filter((id) => id !== CHROMIUM.id));
  try {
    const step = { op: "to_pdf", paper: "a5", landscape: true, allow_blank: true };
    const { output, warnings } = await documents.run([written("blank.html", "<p></p>")], [step]);
    expect([pageSizes(output), warnings]).toEqual([[[595, 420]], ["layout_approximate"]]);
  } finally {
    engines.catalog = catalog;
  }
});
