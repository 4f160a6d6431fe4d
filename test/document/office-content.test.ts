import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { warnOfLostEquations } from "../../src/engines/libreoffice/content";
import { isAtLeast } from "../../src/engines/libreoffice/pool";
import { withStoredDocResults } from "../../src/engines/libreoffice/worker/word/doc-fields";
import { withStoredRtfResults } from "../../src/engines/libreoffice/worker/word/rtf-fields";
import { loadSharp } from "../../src/system/sharp";
import { engineRig } from "../support/converter";
import { documents } from "../support/document";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import { edited, odf, resaved, written } from "./office-fixtures";
import { code, docx, field, paragraph, run, styled, table } from "./office-word";

// What a text document or a slide shows must reach the result, and what it hides must not.

const { convert } = documents;
const FILTERS = { doc: "MS Word 97", odt: "writer8", rtf: "Rich Text Format" };
const savedAs = (path, format) => (format === "docx" ? path : resaved(path, format, { FilterName: FILTERS[format] }));

/** The words of a result. An editable one is printed first. */
async function shown(input, target) {
  const { output } = await convert(input, target);
  if (["docx", "odt", "rtf", "pptx", "odp"].includes(target)) return shown(output, "pdf");
  if (target === "pdf") return tool("pdftotext", "-layout", output, "-").replace(/\s+/g, " ");
  const text = target === "epub" ? tool("bsdtar", "-xOf", output, "*section*") : readFileSync(output, "utf8");
  return text
    .replace(/<\/p>/g, " ")
    .replace(/<[^>]+>/g, "")
    .replace(/\s+/g, " ");
}

const TARGETS = ["pdf", "txt", "html", "epub", "docx", "odt", "rtf"];
const bookmarked = (name, text) =>
  `<w:bookmarkStart w:id="${name.at(-1)}" w:name="${name}"/>${run(text)}<w:bookmarkEnd w:id="${name.at(-1)}"/>`;

const INSTRUCTIONS = [
  'IF 1 = 1 "a" "b"',
  "REF gone \\h",
  "PAGEREF gone",
  "NOTEREF gone",
  "MERGEFIELD Name",
  "DOCPROPERTY Title",
  "DOCVARIABLE v",
  'QUOTE "x"',
  "=SUM(ABOVE)",
  'STYLEREF "Heading 1"',
  "TITLE",
  "SAVEDATE",
  "NUMWORDS",
];

test.each(TARGETS)("fields keep their stored results in %s", async (target) => {
  const nested = field(code("IF") + field("MERGEFIELD Sex", "F") + code('= "F" "Madam" "Sir"'), "Madam");
  const simple = `<w:fldSimple w:instr="REF gone">${run("Simple")}</w:fldSimple>`;
  const lines = INSTRUCTIONS.map((instruction) => paragraph("is ", field(instruction, "stored")));
  const text = await shown(docx(paragraph("Dear ", nested, " ", simple) + lines.join("")), target);
  expect(text).toContain(`Dear Madam Simple${" is stored".repeat(lines.length)}`);
});

test("fields in headers and footnotes keep their results, and page numbers stay live", async () => {
  const input = docx(paragraph("Body", '<w:r><w:footnoteReference w:id="2"/></w:r>'), {
    header: paragraph(field('IF 1 = 1 "Draft" ""', "Draft"), " page ", field("PAGE", "9")),
    footnotes: `<w:footnote w:id="2">${paragraph(field("REF gone", "Clause four"))}</w:footnote>`,
  });
  expect(await shown(input, "pdf")).toMatch(/Draft page 1 .*Clause four/);
});

test("fields in rtf and doc keep their stored results", async () => {
  const fields = INSTRUCTIONS.map(
    (text) => `is {\\field{\\*\\fldinst {${text.replace("\\", "\\\\")}}}{\\fldrslt {stored}}}\\par `,
  );
  expect(await shown(written("a.rtf", `{\\rtf1 ${fields.join("")}}`), "pdf")).toBe(
    "is stored ".repeat(fields.length).trim(),
  );

  const reference = '<text:bookmark-ref text:reference-format="text" text:ref-name="kept">Clause</text:bookmark-ref>';
  const target = '<text:bookmark-start text:name="kept"/>Clause<text:bookmark-end text:name="kept"/>';
  const whole = await savedAs(odf("odt", `<text:p>${target}</text:p><text:p>See ${reference}</text:p>`), "doc");
  expect(await withStoredDocResults(readFileSync(whole), false)).toBeUndefined();
  const broken = readFileSync(whole, "latin1").replace("F\0 \0k\0e\0p\0t\0", "F\0 \0g\0o\0n\0e\0");
  expect(await withStoredDocResults(Buffer.from(broken, "latin1"), false)).toBeDefined();
  expect(await shown(written("a.doc", Buffer.from(broken, "latin1")), "pdf")).toBe("Clause See Clause");
});

test("rewriting the fields of any RTF only removes from it", () => {
  const pieces = ["{", "}", "\\field", "{\\*\\fldinst IF}", "\\fldinst ", "{\\fldrslt x}", "\\bin3 ", "\\{", "a"];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 30 }), (parts) => {
    const rtf = parts.join("");
    expect(withStoredRtfResults(rtf, false).length).toBeLessThanOrEqual(rtf.length);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

const HEADING = '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>';
const chapter = (name, text) => paragraph(styled("Heading1", "<w:pageBreakBefore/>"), bookmarked(name, text));
const entry = (name, text) => paragraph(text, "<w:r><w:tab/></w:r>", field(`PAGEREF ${name} \\h`, ""));
const TOC = 'TOC \\o "1-3" \\h';

test.each([
  ["no result", paragraph(field(TOC))],
  ["a note in place of entries", paragraph(field(TOC, "Right-click to update."))],
  ["a simple field", paragraph(`<w:fldSimple w:instr='${TOC}'/>`)],
  [
    "entries without page numbers",
    paragraph(field(TOC, `</w:p>${entry("_Toc1", "Apples")}${entry("_Toc2", "Beans")}<w:p>`)),
  ],
])("a contents list with %s is filled", async (_, list) => {
  const input = docx(paragraph("Report") + list + chapter("_Toc1", "Apples") + chapter("_Toc2", "Beans"), {
    styles: HEADING,
  });
  for (const target of ["pdf", "txt", "docx"]) expect(await shown(input, target)).toMatch(/Apples[. ]+2 Beans[. ]+3/);
});

const picture = await loadSharp()({ create: { width: 40, height: 30, channels: 3, background: "red" } })
  .png()
  .toBuffer();
const including = (chunks) =>
  docx(
    paragraph("Before") +
      Object.keys(chunks)
        .map((name) => `<w:altChunk r:id="${name}"/>`)
        .join("") +
      paragraph("After"),
    { chunks },
  );

test("embedded files are merged into the text, in their order", async () => {
  const archive = [
    'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n',
    'Content-Type: text/html; charset=utf-8\nContent-Location: file:///C:/page.htm\nContent-Transfer-Encoding: quoted-printable\n\n<p>Caf=C3=A9<img src=3D"a.png"></p>',
    `Content-Type: image/png\nContent-Location: file:///C:/a.png\nContent-Transfer-Encoding: base64\n\n${picture.toString("base64")}`,
  ];
  const input = including({
    "a.html": "<h1>Größe</h1><table><tr><td>Left</td><td>Right</td></tr></table>",
    "b.mht": `${archive.join("\n--b\n")}\n--b--\n`,
    "c.rtf": "{\\rtf1 Rich\\par}",
    "d.txt": "Plain <b>\r\n",
    "e.docx": readFileSync(docx(paragraph(field("IF 1 = 1", "Inner")))),
  });
  expect(await shown(input, "pdf")).toBe("Before Größe Left Right Café Rich Plain <b> Inner After");
  const { output, warnings } = await convert(input, "pdf");
  expect(warnings).toEqual([]);
  expect(tool("pdfimages", "-list", output)).toMatch(/image +40 +30/);
  expect((await convert(docx(`<w:altChunk r:id="none"/>${paragraph("Text")}`), "pdf")).warnings).toEqual([
    "content_missing",
  ]);
});

test("embedded files show no picture from the disk, even without the sandbox", async () => {
  const rig = await engineRig({ sandbox: "off" });
  const url = `file://${written("own.png", picture)}`;
  const drawing = `<w:r><w:pict xmlns:v="urn:schemas-microsoft-com:vml"><v:shape style="width:40pt;height:30pt"><v:imagedata r:id="p"/></v:shape></w:pict></w:r>`;
  const linking = edited(docx(paragraph("Word", drawing, field(`INCLUDEPICTURE "${url}" \\d`, ""))), {
    "word/_rels/document.xml.rels": (xml) =>
      xml.replace(
        "</",
        `<Relationship Id="p" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/image" Target="${url}" TargetMode="External"/></`,
      ),
  });
  const input = including({
    "a.html": `<p>Page<img src="${url}"></p>`,
    "b.rtf": `{\\rtf1 Rich{\\field{\\*\\fldinst INCLUDEPICTURE "${url}" \\\\d}{\\fldrslt }}\\par}`,
    "c.docx": readFileSync(linking),
  });
  const { output, warnings } = await rig.convert(input, "pdf");
  expect(tool("pdftotext", output, "-")).toMatch(/Page.*Rich.*Word/s);
  expect(tool("pdfimages", "-list", output)).not.toMatch(/image +40 +30/);
  expect(warnings).toContain("links_ignored");
  await rig.engines.close();
});

const hiding = docx(
  paragraph("One ", run("SECRET", "<w:vanish/>"), run("SECRET", '<w:rStyle w:val="Key"/>'), "two") +
    paragraph(styled("Answer"), "SECRET") +
    table(["three", paragraph(run("SECRET", "<w:vanish/>"))]),
  {
    styles: ["character Key", "paragraph Answer"]
      .map((style) => style.split(" "))
      .map(
        ([type, id]) =>
          `<w:style w:type="${type}" w:styleId="${id}"><w:name w:val="${id}"/><w:rPr><w:vanish/></w:rPr></w:style>`,
      )
      .join(""),
  },
);

test.each([...TARGETS.map((target) => ["docx", target]), ["doc", "txt"], ["odt", "html"], ["rtf", "epub"]])(
  "hidden text in %s stays hidden in %s",
  async (source, target) => {
    const text = await shown(await savedAs(hiding, source), target);
    expect(text).toContain("One two three");
    expect(text).not.toContain("SECRET");
  },
);

test.each(["pdf", "txt", "html", "epub", "docx", "rtf"])(
  "a hidden section of an odt stays hidden in %s",
  async (target) => {
    const section = '<text:section text:name="s" text:display="none"><text:p>SECRET</text:p></text:section>';
    const text = await shown(odf("odt", `<text:p>One</text:p>${section}<text:p>two</text:p>`), target);
    expect(text).toContain("One two");
  },
);

test("txt keeps a row on one line, and has the header and footer", async () => {
  const cell = paragraph("two") + paragraph("lines");
  const input = docx(
    paragraph("Prices") + table(["Item", "", "Cost"], [cell, `${table(["in", "ner"])}<w:p/>`, "12"]) + paragraph("End"),
    {
      header: paragraph("Acme Ltd"),
      footer: paragraph("Confidential"),
    },
  );
  const text = readFileSync((await convert(input, "txt")).output, "utf8");
  expect(text).toMatch(/^Acme Ltd\nPrices\nItem\t\tCost\ntwo lines\tin ner ?\t12\nEnd\nConfidential\n$/);
});

const part = (name, text) => `<m:${name}><m:r><m:t>${text}</m:t></m:r></m:${name}>`;
const EQUATION = `<m:oMath><m:f>${part("num", "731+a")}${part("den", "954")}</m:f></m:oMath>`;

test.each(TARGETS)("an equation reaches %s", async (target) => {
  const text = await shown(docx(paragraph("Speed ", EQUATION)), target);
  expect(text).toMatch(["txt", "html", "epub"].includes(target) ? /Speed \(731\+a\)\/954/ : /731.*954/);
});

test("an equation among a slide's text is kept", async () => {
  const namespaces =
    'xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"';
  const input = edited(inputPath("slides.pptx"), {
    "ppt/slides/slide1.xml": (xml) => xml.replace("</a:r>", `</a:r><a14:m ${namespaces}>${EQUATION}</a14:m>`),
  });
  expect((await shown(input, "pdf")).replaceAll(" ", "")).toContain("(731+a)/954");
});

test("without libreoffice-math, equations give a warning that names it", () => {
  const messages = [];
  const task = { warn: (_, message) => messages.push(message) };
  for (const hasEquations of [true, false]) warnOfLostEquations({ hasMath: false }, task, { hasEquations });
  expect(messages).toEqual([expect.stringContaining("libreoffice-math")]);
});

test("form fields stay fillable, or a warning says that they do not", async () => {
  const input = docx(
    paragraph("Name ", field("FORMTEXT", "Ada", '<w:name w:val="Name"/><w:textInput/>')) +
      paragraph("Agreed ", field("FORMCHECKBOX", undefined, '<w:checkBox><w:default w:val="1"/></w:checkBox>')) +
      paragraph(
        "Size ",
        field(
          "FORMDROPDOWN",
          undefined,
          '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Small"/><w:listEntry w:val="Large"/></w:ddList>',
        ),
      ) +
      paragraph("Town ", `<w:sdt><w:sdtPr><w:text/></w:sdtPr><w:sdtContent>${run("Leeds")}</w:sdtContent></w:sdt>`),
  );
  const { output, warnings } = await convert(input, "pdf");
  const { fields } = JSON.parse(tool("qpdf", "--json", "--json-key=acroform", output)).acroform;
  expect([fields.length, warnings]).toEqual(isAtLeast(7, 5) ? [4, []] : [0, ["features_dropped"]]);
  expect(tool("pdftotext", "-layout", output, "-")).toMatch(/Ada.*Large.*Leeds/s);
  expect((await convert(input, "docx")).warnings).toEqual([]);
  expect((await convert(input, "txt")).warnings).toContain("features_dropped");
  expect(await shown(input, "txt")).toMatch(/Name Ada Agreed ☒ Size Large Town Leeds/);
});

const inFont = (name, text = "Words", more = "") => run(text, `<w:rFonts w:ascii="${name}" w:hAnsi="${name}"/>${more}`);

test.each(["docx", "doc", "odt", "rtf"])(
  "an absent font of %s is named only if visible text uses it",
  async (format) => {
    const usual = ["Calibri", "Cambria", "Arial", "Times New Roman", "Courier New", "Symbol", "DejaVu Sans"].map(
      (name) => inFont(name),
    );
    const unseen = [inFont("Unseen Sans", " "), inFont("Unseen Serif", "Words", "<w:vanish/>")];
    const input = docx(paragraph(...usual, ...unseen, inFont("Housestyle Display")));
    const { messages } = await convert(await savedAs(input, format), "pdf");
    expect(messages).toEqual([expect.stringContaining("elsewhere: Housestyle Display. ")]);
  },
);

test("an absent font of a slide is named", async () => {
  const input = edited(inputPath("slides.pptx"), {
    "ppt/slides/slide1.xml": (xml) =>
      xml.replace("</a:r>", '</a:r><a:r><a:rPr><a:latin typeface="Housestyle"/></a:rPr><a:t>Words</a:t></a:r>'),
  });
  expect((await convert(input, "pdf")).messages).toEqual([expect.stringContaining("Housestyle")]);
});

test.each([
  ["a.txt", "שלום עולם 11 USD בלבד!\nPlain 22\n\fمرحبا 33"],
  ["a.md", "# שלום עולם 11 USD בלבד!\n\nPlain 22\n\n- مرحبا 33"],
  ["a.html", "<p>שלום עולם 11 USD בלבד!<p>Plain 22<div>مرحبا 33</div>"],
])("in %s, each paragraph starts at the side that it is read from", async (name, text) => {
  const words = tool("pdftotext", "-bbox", (await convert(written(name, text), "pdf")).output, "-");
  const isAtRight = (word) => Number(new RegExp(`xMin="([\\d.]+)"[^>]*>${word}<`).exec(words)[1]) > 300;
  expect(["11", "22", "33"].map(isAtRight)).toEqual([true, false, true]);
});
