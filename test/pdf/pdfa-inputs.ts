import { readFileSync } from "node:fs";
import { PDFDocument, PDFName, PDFString } from "pdf-lib";
import { saved } from "../support/pdf";
import { tool } from "../support/tools";

// PDFs that break the rules of PDF/A, each in several ways.

const text = PDFString.of;
const standardFont = (BaseFont, more = {}) => ({ Type: "Font", Subtype: "Type1", BaseFont, ...more });
const HELLO = "BT /F 14 Tf 20 170 Td (Hello archive) Tj ET";

/** `describe` gives a page's `content`, and further entries for its `resources`, the `page` and the `catalog`. */
export async function onePage(name, describe) {
  const pdf = await PDFDocument.create();
  const { context } = pdf;
  const add = (value) => context.register(context.obj(value));
  const stream = (data, dict = {}) => context.register(context.stream(data, dict));
  const { node } = pdf.addPage([200, 200]);
  const { content = "", resources, page, catalog } = await describe({ add, stream, pdf });
  const Font = { F: add(standardFont("Helvetica")), ...resources?.Font };
  const own = { Contents: stream(`${HELLO} ${content}`), Resources: { ...resources, Font }, ...page };
  for (const [key, value] of Object.entries(own)) node.set(PDFName.of(key), context.obj(value));
  for (const [key, value] of Object.entries(catalog ?? {})) pdf.catalog.set(PDFName.of(key), context.obj(value));
  return saved(await pdf.save({ updateFieldAppearances: false }), `${name}.pdf`);
}

const picture = (ColorSpace, more) => ({
  Subtype: "Image",
  Width: 1,
  Height: 1,
  BitsPerComponent: 8,
  ColorSpace,
  ...more,
});
const tint = (C1) => ({ FunctionType: 2, Domain: [0, 1], N: 1, C0: [0, 0, 0, 0], C1 });

export const graphics = () =>
  onePage("graphics", ({ stream }) => ({
    content: `/G gs /Odd ri 1 0 0 0 k 20 20 40 40re f /A cs 1 scn 70 20 20 20 re f /B cs 1 scn 95 20 20 20 re f
      q 30 0 0 30 120 20 cm /I Do Q /X Do BX 1 2 unknown EX 2w 0.0-1 0 m 0 0 m 99999.5 0 l 9999999999 0 l n
      q 9 0 0 9 160 20 cm BI /W 1 /H 1 /BPC 8 /CS /CMYK /I true /F /AHx ID 00ff0000> EI Q BT /F 9 Tf 20 99 Td <4f4b2> Tj ET`,
    resources: {
      ExtGState: { G: { TR: "Identity", RI: "Odd", OP: true, op: true, OPM: 1, HT: { HalftoneType: 6 } } },
      ColorSpace: {
        A: ["Separation", "Gold", "DeviceCMYK", tint([0, 0.2, 1, 0])],
        B: ["Separation", "Gold", "DeviceCMYK", tint([0, 0.21, 1, 0])],
      },
      XObject: {
        I: stream(
          Buffer.from([0, 0, 255, 0]),
          picture("DeviceCMYK", { Interpolate: true, SMask: stream(Buffer.from([255]), picture("DeviceGray")) }),
        ),
        // The example of LZW in the PDF standard, whose ten bytes serve as a row of grey.
        L: stream(Buffer.from("800b6050220c0c8501", "hex"), picture("DeviceGray", { Width: 10, Filter: "LZWDecode" })),
        X: stream("q 50 0 0 9 20 70 cm /L Do Q 0 1 0 0 K 0 0 m 9 9 l S", { Subtype: "Form", BBox: [0, 0, 200, 200] }),
      },
    },
    page: { Group: { S: "Transparency", CS: "DeviceCMYK" } },
  }));

export const fonts = () =>
  onePage("fonts", ({ add, stream }) => {
    const program = stream(readFileSync(tool("fc-match", "--format=%{file}", "Caladea")));
    const descriptor = (Flags) => add({ Type: "FontDescriptor", FontName: "Caladea", Flags, FontFile2: program });
    const trueType = (Flags, Encoding) => ({
      ...standardFont("Caladea", { Subtype: "TrueType", Encoding, FontDescriptor: descriptor(Flags) }),
      ...{ FirstChar: 32, LastChar: 126, Widths: Array(95).fill(600) },
    });
    const CIDSystemInfo = { Registry: text("Adobe"), Ordering: text("Identity"), Supplement: 0 };
    const cidFont = {
      ...standardFont("ABCDEF+Caladea"),
      Subtype: "CIDFontType2",
      CIDSystemInfo,
      FontDescriptor: descriptor(4),
    };
    const drawn = { Type: "Font", Subtype: "Type3", FontBBox: [0, 0, 1, 1], FontMatrix: [0.1, 0, 0, 0.1, 0, 0] };
    const Font = {
      T: standardFont("Times-Italic", { Encoding: { BaseEncoding: "WinAnsiEncoding", Differences: [1, "Ccaron"] } }),
      S: standardFont("Symbol"),
      Z: standardFont("ZapfDingbats"),
      W: trueType(32, "WinAnsiEncoding"),
      E: trueType(4, "WinAnsiEncoding"),
      C: standardFont("ABCDEF+Caladea", { Subtype: "Type0", Encoding: "Identity-H", DescendantFonts: [add(cidFont)] }),
      D: {
        ...drawn,
        FirstChar: 97,
        LastChar: 97,
        Widths: [9],
        Encoding: { Differences: [97, "a"] },
        CharProcs: { a: stream("5 0 d0 0 0 5 5 re f") },
      },
    };
    const lines = ["/T 14 Tf (Gr\\366\\337e \\001ech)", "/S 14 Tf (abg)", "/Z 14 Tf (4)", "/W 14 Tf (Wide letters)"];
    lines.push("/E 14 Tf (Odd encoding)", "/C 14 Tf <002400000025>", "/D 14 Tf (aa)");
    return { content: `BT 20 TL 20 165 Td ${lines.join(" ' ")} ' ET`, resources: { Font } };
  });

export const interactive = () =>
  onePage("interactive", ({ add }) => {
    const script = { S: "JavaScript", JS: text("app.alert(1)") };
    const annotation = (Subtype, Rect, more) => add({ Type: "Annot", Subtype, Rect, ...more });
    const field = (name, Rect, more) => annotation("Widget", Rect, { T: text(name), FT: "Tx", ...more });
    const Fields = [
      field("name", [20, 120, 150, 140], { V: text("Filled"), AA: { K: script } }),
      field("secret", [20, 100, 150, 120], { V: text("Unseen"), F: 2 }),
      field("agree", [160, 120, 180, 140], { FT: "Btn", V: "Yes", AS: "Yes" }),
    ];
    const Annots = [
      ...Fields,
      annotation("Link", [20, 165, 60, 185], { A: { S: "URI", URI: text("https://example.org/"), Next: script } }),
      annotation("Link", [60, 165, 99, 185], { A: { S: "Launch", F: text("run.exe") } }),
      annotation("Text", [20, 60, 40, 80], { Contents: text("A note") }),
      annotation("Circle", [50, 60, 80, 80], { C: [1, 0, 0] }),
      annotation("Polygon", [90, 60, 120, 80], { C: [0, 0, 1], Vertices: [90, 60, 120, 60, 105, 80] }),
      annotation("Square", [130, 60, 150, 80], { F: 2 }),
      annotation("Sound", [20, 20, 40, 40]),
    ];
    const AcroForm = {
      Fields,
      NeedAppearances: true,
      DA: text("/Helv 0 Tf"),
      DR: { Font: { Helv: standardFont("Helvetica") } },
    };
    return { page: { Annots, AA: { O: script } }, catalog: { AcroForm, OpenAction: script, Version: "2.0" } };
  });

export const transparent = () =>
  onePage("transparent", ({ add, stream }) => ({
    content: "/Half gs 1 0 0 rg 20 60 100 60 re f /X Do",
    resources: {
      ExtGState: { Half: { ca: 0.5 } },
      XObject: { X: stream("BT /F 14 Tf 30 80 Td (Inside) Tj ET", { Subtype: "Form", BBox: [0, 0, 200, 200] }) },
    },
    page: {
      Rotate: 90,
      CropBox: [10, 30, 190, 195],
      Annots: [
        add({
          Subtype: "Link",
          Rect: [20, 165, 60, 185],
          Border: [0, 0, 0],
          A: { S: "URI", URI: text("https://example.org/") },
        }),
        add({
          Subtype: "Highlight",
          Rect: [55, 165, 105, 185],
          QuadPoints: [55, 185, 105, 185, 55, 165, 105, 165],
          C: [1, 1, 0],
          CA: 0.8,
        }),
      ],
    },
  }));

/** Its Japanese font is not embedded. */
export const japanese = () =>
  onePage("japanese", ({ add }) => {
    const CIDSystemInfo = { Registry: text("Adobe"), Ordering: text("Japan1"), Supplement: 2 };
    const FontDescriptor = add({ Type: "FontDescriptor", FontName: "HeiseiMin-W3", Flags: 6 });
    const DescendantFonts = [
      add(standardFont("HeiseiMin-W3", { Subtype: "CIDFontType0", CIDSystemInfo, FontDescriptor })),
    ];
    const J = standardFont("HeiseiMin-W3", { Subtype: "Type0", Encoding: "UniJIS-UCS2-H", DescendantFonts });
    return { content: "BT /J 20 Tf 20 99 Td <65e5672c> Tj ET", resources: { Font: { J } } };
  });

export const withXmp = (name, properties, more = async () => {}) =>
  onePage(name, async ({ stream, pdf }) => {
    await more(pdf);
    const xmp = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
      xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:ua="http://www.aiim.org/pdfua/ns/id/" xmlns:own="urn:own#"
      xmlns:fx="urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#">${properties}</rdf:Description></rdf:RDF>`;
    return { catalog: { Metadata: stream(Buffer.from(xmp), { Type: "Metadata", Subtype: "XML" }) } };
  });

export const invoice = () =>
  withXmp(
    "invoice",
    "<fx:DocumentFileName>factur-x.xml</fx:DocumentFileName><fx:ConformanceLevel>BASIC</fx:ConformanceLevel>",
    (pdf) => pdf.attach(Buffer.from("<invoice/>"), "factur-x.xml"),
  );

export const described = () =>
  withXmp(
    "described",
    "<ua:part>1</ua:part><dc:title>Größe &amp; Maß</dc:title><own:case>17</own:case><own:parts><rdf:Bag><rdf:li>a</rdf:li></rdf:Bag></own:parts>",
    async (pdf) => pdf.setAuthor("Zoë\nSmith"),
  );
