import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { degrees, PDFDocument, PDFHexString, PDFName, PDFString } from "pdf-lib";
import { documents } from "../support/document";
import { saved, textOf } from "../support/pdf";
import { attempt, tool } from "../support/tools";
import { hasVerapdf, verapdf } from "../support/verapdf";

const SIDE = 200;
const text = PDFHexString.fromText;
const flatten = (path) => documents.run([path], [{ op: "flatten" }]);
const objectsOf = (path) => attempt("qpdf", "--qdf", "--object-streams=disable", path, "-").bytes.toString("latin1");

/** A square page. Its content leaves a transformation in force, which must not reach what is drawn after it. */
async function made(build, turn = 0) {
  const pdf = await PDFDocument.create();
  const { context, catalog } = pdf;
  const page = pdf.addPage([SIDE, SIDE]);
  page.setRotation(degrees(turn));
  const add = (value) => context.register(context.obj(value));
  const look = (content, more) => context.register(context.stream(content, { BBox: [0, 0, 10, 10], ...more }));
  page.node.set(PDFName.of("Contents"), look("0 g 20 20 10 10 re f 2 0 0 2 5 5 cm"));
  const Fields = [];
  const Annots = [];
  function annotate(Subtype, Rect, more) {
    Annots.push(add({ Type: "Annot", Subtype, Rect, F: 4, ...more }));
    if (Subtype === "Widget") Fields.push(Annots.at(-1));
    return Annots.at(-1);
  }
  const field = (FT, Rect, more) => annotate("Widget", Rect, { FT, T: text(`f${Fields.length}`), ...more });
  const set = (key, value) => catalog.set(PDFName.of(key), context.obj(value));
  const form = build({ context, add, look, annotate, field, set });
  page.node.set(PDFName.of("Annots"), context.obj(Annots));
  set("AcroForm", { Fields, DA: PDFString.of("/Helv 10 Tf 0 g"), ...form });
  return saved(await pdf.save({ updateFieldAppearances: false }));
}

/** The page as poppler shows it, with one pixel for each point. */
function rendered(path) {
  const pixels = attempt("pdftoppm", "-r", "72", path).bytes.subarray(-SIDE * SIDE * 3);
  const at = (x, y) => [...pixels.subarray(((SIDE - 1 - y) * SIDE + x) * 3).subarray(0, 3)];
  return { pixels, at };
}

const differences = (one, other) => one.pixels.filter((value, at) => Math.abs(value - other.pixels[at]) > 32).length;

test.each([0, 90, 180, 270])("stored looks show as before on a page that is turned by %d degrees", async (turn) => {
  const input = await made(({ add, look, annotate, field, set }) => {
    const corner = (colour, more) => look(`${colour} rg 0 0 10 4 re 0 0 3 10 re f`, more);
    const states = { Yes: corner("0 0 1"), Off: corner("0 1 0") };
    const layer = add({ Type: "OCG", Name: text("Draft") });
    set("OCProperties", { OCGs: [layer], D: { OFF: [layer] } });
    field("Btn", [10, 170, 30, 190], { AS: "Yes", V: "Yes", AP: { N: states } });
    field("Btn", [40, 170, 60, 190], { AS: "Off", AP: { N: states } });
    field("Btn", [70, 170, 90, 190], { AS: "Off", AP: { N: { Yes: states.Yes } } });
    field("Sig", [140, 190, 100, 170], { AP: { N: corner("1 0 1", { Matrix: [0, 1, -1, 0, 7, 7] }) } });
    annotate("Stamp", [90, 80, 130, 100], { F: 4 + 16, AP: { N: corner("1 0 0") } });
    annotate("Stamp", [150, 10, 170, 30], { F: 0, AP: { N: corner("0 1 1") } });
    annotate("Stamp", [150, 40, 170, 60], { OC: layer, AP: { N: corner("0 0 0") } });
    for (const F of [2, 32 + 4])
      field("Tx", [50, 10, 70, 30], { F, V: PDFString.of("Unseen"), AP: { N: corner("0 0 0") } });
    annotate("Link", [0, 0, 9, 9], { Border: [0, 0, 0], A: { S: "URI", URI: PDFString.of("https://example.com/") } });
    return { XFA: look("<value>Unseen</value>") };
  }, turn);
  const { output, messages } = await flatten(input);
  // Rounding may shade a pixel at an edge differently.
  expect(differences(rendered(input), rendered(output))).toBeLessThan(10);
  expect(messages).toEqual([expect.stringMatching(/screen does not show.*: 2, on page 1\.$/)]);
  expect(tool("pdfinfo", output)).toMatch(/Form: +none/);
  expect(objectsOf(output)).not.toMatch(/Unseen|\/Widget|\/Stamp/);
  expect(tool("pdfinfo", "-url", output)).toContain("https://example.com/");
});

test("values without a look, or with a stale one, are drawn in any script", async () => {
  const values = ["Žluťoučký", "日本語", "Привет", "one two three four five six seven eight nine ten"];
  const input = await made(({ look, field }) => {
    const row = (at) => [40, 180 - 20 * at, 190, 196 - 20 * at];
    field("Tx", row(0), { V: text(values[0]), AP: { N: look("1 0 0 rg 0 0 10 10 re f") } });
    field("Tx", row(1), { V: text(values[1]), Q: 2, MK: { BG: [0, 1, 0], BC: [0] } });
    field("Ch", row(2), { V: text("ru"), Ff: 1 << 17, Opt: [[text("ru"), text(values[2])]] });
    field("Tx", [40, 100, 120, 136], { V: text(values[3]), Ff: 1 << 12 });
    field("Tx", row(5), { V: text("secret"), Ff: 1 << 13 });
    field("Btn", [10, 180, 26, 196], { V: "Yes", Ff: 1 << 15, AS: "Yes" });
    field("Btn", [10, 160, 26, 176], { V: "Yes", Ff: 1 << 15, AS: "Off" });
    return { NeedAppearances: true };
  });
  const { output, warnings } = await flatten(input);
  expect(warnings).toEqual([]);
  expect(textOf(output).split(" ").sort()).toEqual([...values.join(" ").split(" "), "******"].sort());
  expect(tool("pdffonts", output)).not.toMatch(/ no +\w+ +\w+ +\d/);
  const { at } = rendered(output);
  expect([at(180, 188), at(50, 168), at(18, 188), at(18, 168)].join(" ")).toBe("255,255,255 0,255,0 0,0,0 255,255,255");
});

test("comments without a look are drawn, and the text that only a pop-up showed is named", async () => {
  const input = await made(({ annotate }) => {
    annotate("Highlight", [10, 15, 60, 35], { C: [1, 1, 0], QuadPoints: [10, 35, 60, 35, 10, 15, 60, 15] });
    annotate("Ink", [70, 10, 130, 40], { C: [1, 0, 0], BS: { W: 4 }, InkList: [[75, 20, 125, 20]] });
    annotate("Circle", [140, 10, 180, 50], { C: [0], IC: [0, 0, 1], CA: 0.5 });
    annotate("FreeText", [10, 100, 190, 130], { Contents: text("Größe"), DA: PDFString.of("/Helv 12 Tf") });
    const note = annotate("Text", [10, 170, 30, 190], { Contents: text("Ask Ada") });
    annotate("Popup", [40, 140, 140, 190], { Parent: note });
  });
  const { output, warnings, messages } = await flatten(input);
  const { at } = rendered(output);
  expect([at(45, 25), at(25, 25), at(100, 20)].join(" ")).toBe("255,255,0 0,0,0 255,0,0");
  expect(Math.abs(at(160, 30)[0] - 128)).toBeLessThan(3);
  expect(at(12, 182)).toEqual([255, 255, 0]);
  expect(textOf(output)).toBe("Größe");
  expect(objectsOf(output)).not.toContain("/Annots");
  expect(warnings).toEqual(["comments_dropped"]);
  expect(messages[0]).toEndWith("1, on page 1.");
});

test("a pinned file becomes an attachment, and a mark for redaction stays a mark", async () => {
  const input = await made(({ add, look, annotate }) => {
    const FS = add({ Type: "Filespec", F: PDFString.of("sums.txt"), EF: { F: look("1 + 1") } });
    annotate("FileAttachment", [100, 100, 120, 120], { FS });
    annotate("Redact", [10, 10, 60, 60], { IC: [0], RO: look("0 0 10 10 re f") });
  });
  const { output, warnings } = await flatten(input);
  expect(tool("qpdf", "--show-attachment=sums.txt", output)).toBe("1 + 1");
  expect(objectsOf(output)).toContain("/Redact");
  expect(rendered(output).at(45, 45)).toEqual([255, 255, 255]);
  expect(warnings).toEqual(["not_redacted"]);
});

test("a dynamic XFA form is refused, since nothing of it would be left", async () => {
  const input = await made(({ look, set }) => {
    set("NeedsRendering", true);
    return { XFA: look("<xdp/>") };
  });
  await expect(flatten(input)).rejects.toMatchObject({ code: "unsupported_input" });
});

test.if(hasVerapdf)("a tagged field's value takes its place among the tags, and PDF/UA holds", async () => {
  const { output: accessible } = await documents.convert(saved("Name:", "form.txt"), "pdf", {
    options: { pdfua: true },
  });
  const pdf = await PDFDocument.load(readFileSync(accessible), { updateMetadata: false });
  const { context, catalog } = pdf;
  const add = (value) => context.register(context.obj(value));
  const get = (owner, key) => context.lookup(owner).lookup(PDFName.of(key));
  const page = pdf.getPage(0);
  const root = get(catalog, "StructTreeRoot");
  const parent = get(root, "K").get(0);
  const widget = add({ Subtype: "Widget", FT: "Tx", Rect: [99, 700, 300, 720], V: text("Lovelace"), StructParent: 50 });
  const tag = add({ S: "Form", P: parent, Pg: page.ref, K: { Type: "OBJR", Obj: widget } });
  page.node.addAnnot(widget);
  get(parent, "K").push(tag);
  for (const entry of [context.obj(50), tag]) get(get(root, "ParentTree"), "Nums").push(entry);

  const { output } = await flatten(saved(await pdf.save({ updateFieldAppearances: false })));
  expect(textOf(output)).toContain("Lovelace");
  expect(objectsOf(output)).not.toContain("/OBJR");
  expect(objectsOf(output)).toMatch(/\/MCID 0\s+\/Pg \d+ 0 R\s+\/Stm \d+ 0 R/);
  expect((await verapdf([output], "ua1"))[0].failures).toEqual([]);
});
