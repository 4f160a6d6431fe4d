import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PDFDocument, PDFName, PDFString } from "pdf-lib";
import { tempDir } from "./folders";
import { attempt, tool } from "./tools";

export const textOf = (path) => tool("pdftotext", path, "-").replace(/\s+/g, " ").trim();

export function saved(bytes, name = "made.pdf") {
  const path = join(tempDir(), name);
  writeFileSync(path, bytes);
  return path;
}

/** qpdf's view of a file, which must pass its check without a warning. */
export function inspect(path) {
  tool("qpdf", "--check", path);
  const json = JSON.parse(tool("qpdf", "--json", path));
  const get = (value) => (typeof value === "string" ? json.qpdf[1][`obj:${value}`].value : value);
  const pages = json.pages.map(({ object }) => object);
  const linksOn = (page) =>
    (get(get(page)["/Annots"]) ?? [])
      .map(get)
      .filter((annotation) => annotation["/Subtype"] === "/Link")
      .map((link) => pages.indexOf((link["/Dest"] ?? get(link["/A"])["/D"])[0]) + 1);
  const outline = (marks) => marks.map((mark) => [mark.title, mark.destpageposfrom1, ...outline(mark.kids)]);
  const fields = json.acroform.fields.map(({ fullname, value }) => `${fullname}=${value}`);
  return { ...json, get, fields, links: pages.map(linksOn), outline: outline(json.outlines) };
}

/** Three tagged pages that share their resources, with every feature that names a page. Two inherit their size. */
export async function book(word) {
  const pdf = await PDFDocument.create();
  const { context, catalog } = pdf;
  const add = (value) => context.register(context.obj(value));
  const set = (owner, key, value) => context.lookup(owner).set(PDFName.of(key), context.obj(value));
  const text = PDFString.of;
  const layer = add({ Type: "OCG", Name: text("Draft") });
  const Font = { F: add({ Type: "Font", Subtype: "Type1", BaseFont: "Helvetica" }) };
  const drawings = context.obj({});
  const Resources = add({ Font, XObject: drawings, Properties: { L: layer } });
  const tagRoot = add({ Type: "StructTreeRoot", RoleMap: { Own: word === "Red" ? "P" : "H1" } });
  const outlines = add({ Type: "Outlines" });
  const pages = [1, 2, 3].map((number, at) => {
    const page = pdf.addPage([200, 200]);
    const field = pdf.getForm().createTextField(`field${number}`);
    field.setText(`${word}Value${number}`);
    field.addToPage(page, { x: 20, y: 20, width: 150, height: 20 });
    const form = { Subtype: "Form", BBox: [0, 0, 200, 200], Resources };
    const drawing = context.flateStream(`BT /F 12 Tf 20 150 Td (${word}${number}) Tj ET`, form);
    set(drawings, `X${number}`, context.register(drawing));
    const content = `/P <</MCID 0>> BDC /#58${number} Do EMC /OC /L BDC 0 60 50 50 re f EMC`;
    set(page.ref, "Contents", context.register(context.flateStream(content)));
    set(page.ref, "StructParents", at);
    for (const key of ["Resources", "MediaBox"]) page.node.delete(PDFName.of(key));
    const tag = add({ S: "Own", P: tagRoot, Pg: page.ref, K: 0, Alt: text(`${word}Alt${number}`) });
    const mark = add({ Title: text(`${word}Mark${number}`), Parent: outlines, Dest: text(`page${number}`) });
    const Annots = page.node.Annots();
    Annots.push(add({ Subtype: "Link", Rect: [0, 0, 9, 9], Border: [0, 0, 0], A: { S: "GoTo", D: text("page3") } }));
    return { ref: page.ref, tag, mark };
  });
  set(catalog.Pages(), "Resources", Resources);
  set(catalog.Pages(), "MediaBox", [0, 0, 200, 200]);
  set(pages[1].ref, "Rotate", 90);
  set(pages[2].ref, "CropBox", [10, 10, 190, 180]);
  set(pages[1].ref, "MediaBox", [0, 0, 300, 240]);
  for (const at of [0, 1]) set(pages[at].mark, "Next", pages[at + 1].mark);
  set(outlines, "First", pages[0].mark);
  set(
    tagRoot,
    "K",
    pages.map(({ tag }) => tag),
  );
  set(tagRoot, "ParentTree", { Nums: pages.flatMap(({ tag }, at) => [at, [tag]]) });
  set(catalog, "Outlines", outlines);
  set(catalog, "StructTreeRoot", tagRoot);
  set(catalog, "MarkInfo", { Marked: true });
  set(catalog, "Names", { Dests: { Names: pages.flatMap(({ ref }, at) => [text(`page${at + 1}`), [ref, "Fit"]]) } });
  set(catalog, "PageLabels", { Nums: [0, { S: "r" }] });
  set(catalog, "OCProperties", { OCGs: [layer], D: { BaseState: "OFF" } });
  await pdf.attach(Buffer.from(`${word} notes`), "notes.txt");
  pdf.setAuthor("Private author");
  return saved(await pdf.save(), `${word}.pdf`);
}

/** All that an edit of a `book` must leave as it was, unless it is asked to change it. */
export function featuresOf(path) {
  const { fields, links, outline, attachments, pagelabels } = inspect(path);
  const layout = tool("pdfinfo", "-box", "-l", "99", path).split("\n");
  return {
    words: textOf(path)
      .match(/Red\d|RedValue\d/g)
      ?.sort(),
    boxes: layout.filter((line) => /^Page +\d+ (MediaBox|CropBox)/.test(line)),
    turns: layout.filter((line) => /^Page +\d+ rot/.test(line)),
    links: links.map((targets) => targets.length),
    destinations: attempt("pdfinfo", "-dests", path).out,
    tags: attempt("pdfinfo", "-struct-text", path).out,
    attachments: Object.keys(attachments),
    fields,
    outline,
    pagelabels,
  };
}

/** XMP that claims a part of PDF/A. */
export const pdfaXmp = (part, more = "") =>
  `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description ${more}
    xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" pdfaid:part="${part}" pdfaid:conformance="B"/></rdf:RDF>`;
