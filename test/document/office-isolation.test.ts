import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { engineRig } from "../support/converter";
import { inputPath } from "../support/folders";
import { attempt, tool, until } from "../support/tools";
import { edited, frame, odf, partsOf, resaved, sheet, slide, written } from "./office-fixtures";

// The first use of each LibreOffice waits for its start.
setDefaultTimeout(60_000);

const { convert, run, scratch } = await engineRig({ sandbox: "off" });

const picture = readFileSync(inputPath("quadrants.png"));
const requests = [];
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch(request) {
    requests.push(request.url);
    return new Response(request.url.endsWith("png") ? picture : "Outsider");
  },
});
afterAll(() => server.stop(true));

const PLACES = {
  file: { png: `file://${written("a.png", picture)}`, text: `file://${written("a.csv", "Outsider\n")}` },
  server: { png: `${server.url}a.png`, text: `${server.url}a.csv` },
};

const href = (url) => `xlink:href="${url}" xlink:type="simple"`;
const frames = ({ png, text }) =>
  [`<draw:image ${href(png)}/>`, `<draw:floating-frame ${href(text)}/>`, `<draw:object ${href(text)}/>`]
    .map(frame)
    .join("");
const relation = (url) => (xml) =>
  xml.replace(
    "</Relationships>",
    `<Relationship Id="far" Target="${url}" TargetMode="External" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/image"/>$&`,
  );
const R = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"';
const A = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"';
const pic = (p) =>
  `<${p}:blipFill><a:blip ${R} r:link="far"/></${p}:blipFill><${p}:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="900000" cy="900000"/></a:xfrm><a:prstGeom prst="rect"/></${p}:spPr>`;
const formula = (text) => `<table:table-cell table:formula="of:=${text}"/>`;

const LINKING = {
  odt: (to) =>
    odf(
      "odt",
      `<text:p>Own${frames(to)}</text:p><text:section text:name="s"><text:section-source ${href(to.text)} text:filter-name="Text"/><text:p/></text:section>`,
    ),
  odp: (to) => odf("odp", slide("Own", "", frames(to))),
  ods: (to) =>
    odf(
      "ods",
      sheet(
        `<table:table-cell><text:p>Own</text:p>${frames(to)}</table:table-cell>${formula(`COM.MICROSOFT.WEBSERVICE(&quot;${to.text}&quot;)`)}${formula(`['${to.text}'#$Sheet1.A1]`)}`,
      ),
    ),
  rtf: ({ png, text }) =>
    written(
      "a.rtf",
      `{\\rtf1 Own {\\field{\\*\\fldinst INCLUDEPICTURE "${png}" \\\\d}{\\fldrslt }}{\\field{\\*\\fldinst INCLUDETEXT "${text}"}{\\fldrslt }}\\par}`,
    ),
  doc: (to) =>
    resaved(odf("odt", `<text:p>Own${frame(`<draw:image ${href(to.png)}/>`)}</text:p>`), "doc", {
      FilterName: "MS Word 97",
    }),
  docx: ({ png }) =>
    edited(inputPath("report.docx"), {
      "word/_rels/document.xml.rels": relation(png),
      "word/document.xml": (xml) =>
        xml.replace(
          "</w:p>",
          `<w:r><w:drawing><wp:inline xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"><wp:extent cx="900000" cy="900000"/><wp:docPr id="9" name="p"/><a:graphic ${A}><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture">${pic("pic")}</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>$&`,
        ),
    }),
  pptx: ({ png }) =>
    edited(inputPath("slides.pptx"), {
      "ppt/slides/_rels/slide1.xml.rels": relation(png),
      "ppt/slides/slide1.xml": (xml) => xml.replace("</p:spTree>", `<p:pic>${pic("p")}</p:pic>$&`),
    }),
};
const EDITABLE = { odt: "docx", odp: "pptx", ods: "xlsx", rtf: "odt", doc: "odt", docx: "odt", pptx: "odp" };
const size = new RegExp(`image +${picture.readUInt32BE(16)} +${picture.readUInt32BE(20)} `);

for (const [place, urls] of Object.entries(PLACES)) {
  test.each(Object.keys(LINKING))(
    `links in %s to a ${place} are not followed, with the sandbox off`,
    async (format) => {
      const input = await LINKING[format](urls);
      requests.length = 0;
      const { output } = await convert(input, "pdf");
      expect(tool("pdftotext", output, "-")).not.toContain("Outsider");
      expect(tool("pdfimages", "-list", output)).not.toMatch(size);
      const saved = Object.entries(partsOf((await convert(input, EDITABLE[format])).output));
      const leaks = saved.filter(([, bytes]) => picture.equals(bytes) || Buffer.from(bytes).includes("Outsider"));
      expect(leaks.map(([name]) => name)).toEqual([]);
      // A text is loaded in another way for its thumbnail.
      if (format === "odt" || format === "docx") {
        const [small, page] = (await run([input, output], [{ op: "thumbnail", to: "png" }])).outputs;
        tool("compare", "-metric", "AE", small.path, page.path, "null:");
      }
      expect(requests).toEqual([]);
    },
  );
}

test("a macro that is set to run on opening does not", async () => {
  const trace = join(dirname(written("a", "")), "ran");
  const library = 'xmlns:library="http://openoffice.org/2000/library"';
  const input = odf("odt", "<text:p>Own</text:p>", {
    head: `<office:scripts><office:event-listeners><script:event-listener xmlns:dom="http://www.w3.org/2001/xml-events" script:language="ooo:script" script:event-name="dom:load" ${href("vnd.sun.star.script:Standard.M.Main?language=Basic&amp;location=document")}/></office:event-listeners></office:scripts>`,
    extra: {
      "Basic/script-lc.xml": `<library:libraries ${library}><library:library library:name="Standard" library:link="false"/></library:libraries>`,
      "Basic/Standard/script-lb.xml": `<library:library ${library} library:name="Standard"><library:element library:name="M"/></library:library>`,
      "Basic/Standard/M.xml": `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="M" script:language="StarBasic">Sub Main\nMkDir "${trace}"\nEnd Sub</script:module>`,
    },
  });
  expect((await convert(input, "docx")).warnings).toContain("macros_dropped");
  await run([input], [{ op: "thumbnail" }]);
  expect(existsSync(trace)).toBe(false);
});

test("a job leaves nothing in its worker's folders", async () => {
  await convert(written("a.rtf", "{\\rtf1 Confidential\\par}"), "rtf");
  const folders = tool("find", dirname(scratch.create("probe")), "-maxdepth", "1", "-name", "worker*").split("\n");
  // The worker is tidied once the result has been handed on.
  await until(() => !attempt("find", ...folders, "-path", "*/in/document.*").out, "an empty inbox");
  expect(attempt("grep", "-rlE", "Confidential|in/document", ...folders)).toMatchObject({ code: 1, out: "" });
  expect(tool("find", ...folders, "-type", "f", "-path", "*.tmp/*", "-name", "lu*", "-size", "+0")).toBe("");
});
