import { beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { LibreOffice } from "chromiumly";
import { unzipSync } from "fflate";
import { parsePageRange } from "../../src/catalog/page-range";
import { Refusal } from "../../src/http/gotenberg/fields";
import { LIBREOFFICE_ROUTES } from "../../src/http/gotenberg/libreoffice";
import { readPageRanges } from "../../src/http/gotenberg/libreoffice/printing";
import { plainSteps } from "../../src/http/gotenberg/route";
import { odf, written } from "../document/office-fixtures";
import { agileLocked } from "../document/office-locks";
import { inputPath } from "../support/folders";
import { saved, textOf } from "../support/pdf";
import { tool } from "../support/tools";
import { file, sample, sharedGotenberg } from "./rig";

const PATH = "/forms/libreoffice/convert";

const formWith = (fields, names = ["a.docx"]) => ({
  fields: new Map(Object.entries(fields).map(([field, value]) => [field, [String(value)]])),
  files: names.map((name) => ({ part: "files", name, size: 1 })),
});
const orderFor = (fields, names) => LIBREOFFICE_ROUTES[0].order(formWith(fields, names));
const stepsFor = (fields) => plainSteps(orderFor(fields).steps);

describe("the form", () => {
  test.each([
    ["singlePageSheets", true, { single_page_sheets: true, hidden_sheets: true }],
    ["skipEmptyPages", true, { skip_empty_pages: true }],
    ["exportPlaceholders", true, { placeholders: true }],
    ["losslessImageCompression", true, { lossless_images: true }],
    ["quality", 90, {}],
    ["quality", 40, { image_quality: 40 }],
    ["reduceImageResolution", true, { max_image_dpi: 300 }],
    ["maxImageResolution", 75, {}],
    ["exportNotes", true, { comments: true }],
    ["exportNotesInMargin", true, { margin_comments: true }],
    ["exportNotesPages", true, { notes: true }],
    ["exportOnlyNotesPages", true, {}],
    ["exportHiddenSlides", true, { hidden_slides: true }],
    ["convertOooTargetToPdfTarget", true, { links_to_pdf: true }],
    ["exportLinksRelativeFsys", true, { relative_links: true }],
    ["updateIndexes", false, { update_indexes: false }],
    ["exportBookmarks", false, { bookmarks: false }],
    ["exportBookmarksToPdfDestination", true, { named_destinations: true }],
    ["exportFormFields", false, { form_fields: false }],
    ["allowDuplicateFieldNames", true, { shared_field_names: true }],
    ["useTransitionEffects", false, { transitions: false }],
  ])("%s=%p changes %j", (field, value, changes) => {
    const [[usual], [printing]] = [stepsFor({}), stepsFor({ [field]: value })];
    const changed = Object.entries(printing).filter(([key, each]) => usual[key] !== each);
    expect(Object.fromEntries(changed)).toEqual(changes);
  });

  test("a field that depends on another counts once that is set", () => {
    const fields = { exportNotesPages: true, exportOnlyNotesPages: true, reduceImageResolution: true };
    expect(stepsFor({ ...fields, maxImageResolution: 75 })).toMatchObject([{ only_notes: true, max_image_dpi: 75 }]);
    expect(stepsFor({ zoom: 50, firstPageOnLeft: true, nativeWatermarkColor: 255 })).toHaveLength(1);
  });

  test.each([
    ["landscape", "sideways"],
    ["quality", 0],
    ["maxImageResolution", 100],
    ["nativePageRanges", "foo"],
    ["initialView", 3],
    ["initialPage", 0],
    ["magnification", 5],
    ["pageLayout", 4],
    ["openBookmarkLevels", -2],
    ["nativeWatermarkColor", 2 ** 24],
  ])("%s=%p is refused by name", (field, value) => {
    expect(() => stepsFor({ [field]: value })).toThrow(`'${field}'`);
  });

  test("the original cannot go into a PDF/A that holds no attachments", () => {
    expect(() => orderFor({ addOriginalDocumentAsStream: true, pdfa: "PDF/A-2b" })).toThrow(
      "needs pdfa to be PDF/A-3b",
    );
  });

  test("files come in Gotenberg's order, without those of unknown extensions", () => {
    const { inputs } = orderFor({}, ["b.XLSM", "10.png", "notes.xyz", "2.pdf", "a.xml"]);
    expect(inputs.map((input) => input.file.name)).toEqual(["2.pdf", "10.png", "a.xml", "b.XLSM"]);
    expect(() => orderFor({}, ["notes.xyz"])).toThrow("'files' needs");
    expect(() => orderFor({}, ["a.docx", "plan.dxf"])).toThrow('"plan.dxf"');
  });

  test("page ranges are read in LibreOffice's spellings, and any text is read or refused", () => {
    const read = (nativePageRanges) => readPageRanges(formWith({ nativePageRanges }));
    expect(["1 - 4; 7", "-2 5-", "3-1", " "].map(read)).toEqual(["1-4,7", "1-2,5-", "3,2,1", undefined]);
    let seed = 17;
    const next = () => {
      seed = (seed * 48_271) % 2_147_483_647;
      return "123--,; x"[seed % 9];
    };
    for (let round = 0; round < 2000; round++) {
      const text = Array.from({ length: 1 + (round % 4) }, next).join("");
      try {
        expect(parsePageRange(read(text) ?? "1")).toBeDefined();
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    }
  });
});

describe("the route", () => {
  let port: Awaited<ReturnType<typeof sharedGotenberg>>;
  beforeAll(async () => {
    port = await sharedGotenberg();
  });

  const wordsIn = (pdf) => textOf(pdf).match(/Alpha|Bravo|Charlie|Plain|Page/g);
  const sizeOf = (pdf) => /Page size: +(\d+)[.\d]* x (\d+)/.exec(tool("pdfinfo", pdf)).slice(1).map(Number);
  const entriesOf = (zip) => Object.entries(unzipSync(zip)).map(([name, bytes]) => [name, saved(bytes)]);
  const headings = [1, 2, 3].map((level) => `<text:h text:outline-level="${level}">Level ${level}</text:h>`).join("");
  const TITLED = odf("odt", headings, { meta: "<dc:title>Größe</dc:title>" });

  test("chromiumly prints chosen pages across, with watermarks and the original inside", async () => {
    const pdf = saved(
      await LibreOffice.convert({
        files: [inputPath("report.docx")],
        properties: { landscape: true, nativePageRanges: { from: 2, to: 9 }, addOriginalDocumentAsStream: true },
        nativeWatermarkText: "Черновик",
        nativeWatermarkColor: 0xff0000,
        nativeWatermarkFontHeight: 48,
        nativeWatermarkFontName: "Times New Roman",
        nativeTiledWatermarkText: "COPY",
      }),
    );
    expect(wordsIn(pdf)).toEqual(["Bravo", "Charlie"]);
    expect(sizeOf(pdf)[0]).toBeGreaterThan(sizeOf(pdf)[1]);
    const page = tool("pdftohtml", "-xml", "-stdout", "-zoom", "1", "-l", "1", "-i", pdf);
    expect(page).toMatch(/size="48" family="[^"]*LiberationSerif" color="#ff0000"/);
    expect(page).toContain("Черновик");
    expect(tool("pdftotext", "-raw", "-l", "1", pdf, "-").match(/C\s*O\s*P\s*Y/g).length).toBeGreaterThan(4);
    tool("pdfdetach", "-savefile", "file01.docx", "-o", `${pdf}.docx`, pdf);
    expect(readFileSync(`${pdf}.docx`)).toEqual(readFileSync(inputPath("report.docx")));
  });

  test("chromiumly merges in order, keeps the title, and sets how the result opens", async () => {
    const pdf = saved(
      await LibreOffice.convert({
        files: [TITLED, inputPath("report.pdf")],
        merge: true,
        initialView: 1,
        initialPage: 2,
        magnification: 4,
        zoom: 150,
        pageLayout: 3,
        firstPageOnLeft: true,
        resizeWindowToInitialPage: true,
        centerWindow: true,
        openInFullScreenMode: true,
        displayPDFDocumentTitle: false,
        hideViewerMenubar: true,
        hideViewerToolbar: true,
        hideViewerWindowControls: true,
        openBookmarkLevels: 2,
      }),
    );
    expect(textOf(pdf)).toMatch(/^Level 1.*Alpha.*Charlie/);
    expect(tool("pdfinfo", pdf)).toMatch(/Title: +Größe/);
    const { pages, outlines, qpdf } = JSON.parse(tool("qpdf", "--json", pdf));
    const catalog = qpdf[1][`obj:${qpdf[1].trailer.value["/Root"]}`].value;
    expect(catalog).toMatchObject({
      "/OpenAction": [pages[1].object, "/XYZ", null, null, 1.5],
      "/PageLayout": "/TwoColumnLeft",
      "/PageMode": "/FullScreen",
      "/ViewerPreferences": {
        "/NonFullScreenPageMode": "/UseOutlines",
        "/FitWindow": true,
        "/CenterWindow": true,
        "/DisplayDocTitle": false,
        "/HideMenubar": true,
        "/HideToolbar": true,
        "/HideWindowUI": true,
      },
    });
    expect([outlines[0].open, outlines[0].kids[0].open]).toEqual([true, false]);
  });

  test("files of every kind come back in a zip, each with the fields that apply to it", async () => {
    const files = [
      file("notes.txt", "Plain"),
      file("page.html", "<p>Page</p>"),
      file("blank.odt", readFileSync(odf("odt", "<text:p/>"))),
      file("blank.html", "<p></p>"),
      file("empty.txt", ""),
      sample("quadrants.png"),
    ];
    const zip = await port.bytes(PATH, { files, landscape: true, singlePageSheets: true, nativePageRanges: "1" });
    const pdfs = Object.fromEntries(entriesOf(zip));
    expect(Object.keys(pdfs)).toEqual(files.map(({ name }) => `${name}.pdf`).sort());
    for (const name of ["notes.txt.pdf", "page.html.pdf", "empty.txt.pdf"])
      expect(sizeOf(pdfs[name])).toEqual([792, 612]);
    expect(Object.values(pdfs).map(textOf)).toEqual(["", "", "", "Plain", "Page", ""]);
    expect(tool("pdfimages", "-list", pdfs["quadrants.png.pdf"])).toContain(" image ");
  });

  test("the password opens a locked file, and an error names its field", async () => {
    const locked = written("locked.docx", agileLocked(readFileSync(inputPath("report.docx")), "sésame"));
    const files = file("locked.docx", readFileSync(locked));
    const pdf = await LibreOffice.convert({ files: [locked], properties: { password: "sésame" } });
    expect(wordsIn(saved(pdf))).toEqual(["Alpha", "Bravo", "Charlie"]);
    expect(await port.refusal(PATH, { files, password: "other" })).toMatch(/^400 The form field 'password'/);
    expect(await port.refusal(PATH, { files: sample("report.pdf"), nativePageRanges: 4 })).toMatch(
      /^400 The form field 'nativePageRanges'.* 3 pages/,
    );
  });

  test("the fields for pictures also apply to a file that LibreOffice does not print", async () => {
    const photo = saved("", "photo.png");
    tool("convert", "-seed", "1", "-size", "600x600", "plasma:", "-units", "PixelsPerInch", "-density", "600", photo);
    const fields = { reduceImageResolution: true, maxImageResolution: 75 };
    const pdf = saved(await port.bytes(PATH, { files: file("photo.png", readFileSync(photo)), ...fields }));
    expect(tool("pdfimages", "-list", pdf)).toMatch(/ image +75 +75 /);
  });

  test("generateTaggedPdf keeps the headings as tags, and claims no PDF/UA", async () => {
    const files = file("titled.odt", readFileSync(TITLED));
    const pdf = saved(await port.bytes(PATH, { files, generateTaggedPdf: true }));
    expect(tool("pdfinfo", "-struct-text", pdf)).toMatch(/H1.*"Level 1".*H2.*"Level 2"/s);
    expect(tool("pdfinfo", "-meta", pdf)).not.toContain("pdfuaid:part");
  });

  test("split parts are numbered after their input", async () => {
    const zip = await port.bytes(PATH, { files: sample("report.pdf"), splitMode: "intervals", splitSpan: 2 });
    expect(entriesOf(zip).map(([name, pdf]) => [name, wordsIn(pdf)])).toEqual([
      ["report.pdf_0.pdf", ["Alpha", "Bravo"]],
      ["report.pdf_1.pdf", ["Charlie"]],
    ]);
  });
});
