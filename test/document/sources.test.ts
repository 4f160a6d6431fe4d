import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { gzipSync, unzipSync } from "fflate";
import sharp from "sharp";
import { FORMATS, outputName, splitExtension } from "../../src/catalog/formats";
import { routesFrom } from "../../src/catalog/routes";
import { unlinkFlatPictures } from "../../src/engines/libreoffice/worker/links";
import { mendSheetList } from "../../src/engines/libreoffice/worker/xlsb";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import * as made from "../support/office-samples";
import { flatOdf, samplePath } from "../support/samples";
import { tool } from "../support/tools";
import { detectorRig } from "../type/rig";

const { detectType } = await detectorRig();
const ANY = "application/octet-stream";
const targetsOf = (source) => routesFrom(source).map(({ target }) => target);
const textOf = ({ output }) => readFileSync(output, "utf8");

function file(name, content) {
  const path = join(tempDir(), name);
  writeFileSync(path, content);
  return path;
}

async function typeOf(content, declared = ANY, name = "upload") {
  const bytes = Buffer.from(content);
  const source = { size: bytes.length, read: async (start, length) => bytes.subarray(start, start + length) };
  const { mime, matches } = await detectType(source, declared, name);
  expect(matches).toBe(true);
  return Object.keys(FORMATS).find((id) => FORMATS[id].mime === mime) ?? mime;
}

const failure = (name, content, target, request) =>
  documents.convert(file(name, content), target, request).catch((error) => error);

describe("the catalog", () => {
  test.each([
    ["xlsx", "xlsb numbers dbf fods spreadsheetml csv tsv html mhtml"],
    ["docx", "wpd wps pages epub fodt wordml mhtml"],
    ["pptx", "key fodp"],
  ])("every target of %s is one of %s", (model, sources) => {
    for (const source of sources.split(" ")) {
      const missing = targetsOf(model).filter((target) => !targetsOf(source).includes(target));
      expect([source, missing]).toEqual([source, []]);
    }
  });

  test("a drawing becomes a PDF or a picture", () => {
    for (const source of ["vsd", "vsdx", "pub", "odg", "fodg", "emf", "wmf"]) {
      expect(targetsOf(source)).toEqual(expect.arrayContaining(["pdf", "png", "jpg", "webp"]));
    }
  });

  test("a variant's extension leaves a result's name, and names no target", () => {
    for (const extension of ["xlsm", "DOCM", "dotx", "ppsx", "potm", "xlt", "ott", "vsdm"]) {
      expect(outputName(`a.b.${extension}`, "pdf")).toBe("a.b.pdf");
      expect(splitExtension(`a.${extension}`).format).toBeUndefined();
    }
  });
});

describe("a document that is a zip", () => {
  test("has a zip's targets after its own, and can be unpacked", async () => {
    for (const source of ["vsdx", "pages", "numbers", "key"]) {
      expect(targetsOf(source)[0]).toBe("pdf");
      expect(targetsOf(source)).toEqual(expect.arrayContaining(targetsOf("zip")));
      expect(await typeOf(readFileSync(samplePath(source)), "application/zip", "a.zip")).toBe(source);
    }
    const { output } = await documents.convert(samplePath("pages"), "zip");
    expect(tool("bsdtar", "-tf", output)).toBe("index.xml");
    const { outputs } = await documents.run([samplePath("key")], [{ op: "unpack" }]);
    expect(outputs.map(({ name }) => name)).toEqual(["index.apxl"]);
  });

  const firstObject = (...type) => Buffer.from([0, 20, 0, 0, 18, 68, 9, 8, 1, 18, 5, 8, ...type, 24, 0]);

  test("is told from the others by its parts", async () => {
    const newer = (type, more) => made.zipOf({ "Index/Document.iwa": firstObject(...type), ...more });
    expect(await typeOf(newer([0x90, 0x4e]))).toBe("pages");
    expect(await typeOf(newer([1]))).toBe("numbers");
    expect(await typeOf(newer([1], { "Index/Slide-7.iwa": "" }))).toBe("key");
    expect(await typeOf(made.zipOf({ "index.xml.gz": gzipSync(unzipSync(made.pages())["index.xml"]) }))).toBe("pages");
    expect(await typeOf(made.zipOf({ "index.xml": "<rss/>" }), ANY, "a.pages")).toBe("zip");
  });

  test("is refused with advice if LibreOffice cannot read it, or finds nothing", async () => {
    const unknown = made.zipOf({ "Index/Document.iwa": firstObject(0x90, 0x4e) });
    for (const content of [unknown, made.pages("")]) {
      const error = await failure("a.pages", content, "pdf");
      expect(error).toMatchObject({
        code: "unsupported_input",
        message: expect.stringContaining("Export it from Pages"),
      });
    }
    expect((await failure("a.key", made.keynote({ isBlank: true }), "pdf")).code).toBe("unsupported_input");
    expect(await documents.facts(file("a.pages", unknown))).toEqual({ format: "pages" });
  });
});

test("types that the content leaves open, and names that clients use", async () => {
  expect(await typeOf(made.oleWith("CONTENTS", Buffer.from("CHNKWKS ".padEnd(5000))))).toBe("wps");
  expect(await typeOf(made.oleWith("CONTENTS"))).toBe("application/x-cfb");
  expect(await typeOf(made.dbf(), "application/x-private-name")).toBe("dbf");
  expect(await typeOf(made.dbf({ rows: Array(900).fill(["a"]) }), "text/plain")).toBe("txt");
  const flat = readFileSync(samplePath("fods"));
  expect([await typeOf(flat, "text/xml"), await typeOf(flat, "text/plain")]).toEqual(["fods", "txt"]);
  expect(await typeOf("ssh-ed25519 AAAAC3Nz ann@example.org\n", ANY, "id.pub")).toBe("txt");
});

test.each(["fodp", "dbf", "emf", "wmf", "vsdx", "epub"])("%s that is cut off is corrupt", async (id) => {
  const whole = id === "epub" ? made.epub({ "a.xhtml": "Text" }) : readFileSync(samplePath(id));
  expect((await failure(`a.${id}`, whole.subarray(0, -30), "pdf")).code).toBe("corrupt_input");
});

test.each(["vsd", "pub", "wps"])("%s that LibreOffice cannot read is unsupported", async (id) => {
  expect((await failure(`a.${id}`, readFileSync(samplePath(id)), "pdf")).code).toBe("unsupported_input");
});

test("a locked WordPerfect file is unsupported", async () => {
  expect((await failure("a.wpd", made.wpd(0x1234), "pdf")).code).toBe("unsupported_input");
});

test("a metafile's page has the picture's size", async () => {
  const { output } = await documents.convert(samplePath("wmf"), "pdf");
  const [, width, height] = /Page size: +([\d.]+) x ([\d.]+)/.exec(tool("pdfinfo", output));
  expect([Math.round(width / 72), Math.round(height / 72)]).toEqual([3, 1]);
  expect(await documents.facts(samplePath("vsdx"))).toMatchObject({ pages: 1, has_text: true });
});

test.each(["utf8", "utf16le"])("flat ODF in %s loses its links to pictures on the disk", (encoding) => {
  const picture = join(tempDir(), "own.png");
  const frame = `<drawing:frame svg:width="5cm" svg:height="5cm"><drawing:image
    xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="file://${picture}"/></drawing:frame>`;
  const xml = flatOdf("graphics", `<drawing:page>${frame}</drawing:page>`, "drawing");
  const input = file("a.fodg", Buffer.from(`\ufeff${xml}`, encoding));
  const output = join(tempDir(), "unlinked");
  expect(unlinkFlatPictures(input, output)).toBe(true);
  expect(readFileSync(output, "utf8")).toContain('xlink:href=""');
});

describe("dbf", () => {
  const fields = [
    ["NAME", "C", 24],
    ["ZIP", "C", 5],
    ["SINCE", "D", 8],
  ];
  const table = (name, more) => made.dbf({ fields, rows: [[name, "00123", "19990131"]], ...more });

  test.each([
    ["the header's mark", "Größe", { language: 0x02, encoding: "cp850" }],
    ["the text", "Москва и Тверь", { encoding: "cp866" }],
    ["UTF-8 under any mark", "Łódź", { language: 0x03, encoding: "utf8" }],
    ["the option", "Łódź", { language: 0x03, encoding: "cp1250" }, { encoding: "windows-1250" }],
  ])("takes its code page from %s", async (...[, name, settings, options]) => {
    const result = await documents.convert(file("a.dbf", table(name, settings)), "csv", { options });
    expect(textOf(result)).toBe(`NAME,ZIP,SINCE\n${name},00123,1999-01-31\n`);
  });

  test("of dBASE 7 is unsupported", async () => {
    const content = made.dbf({ version: 4, fields: [["DB437US0", "\0", 9], ...fields], rows: [] });
    expect((await failure("a.dbf", content, "csv")).message).toContain("dBASE 7");
  });

  test.each([0x83, 0x30])("of version %i leaves out deleted records, and tells of memos", async (version) => {
    const content = made.dbf({
      version,
      fields: [...fields, ["NOTE", "M", 10]],
      rows: ["Kept", "Gone"].map((name) => [name, "1", "19990131", "7"]),
      deleted: [1],
    });
    const { output, warnings } = await documents.convert(file("a.dbf", content), "pdf");
    expect(tool("pdftotext", "-layout", output, "-")).toMatch(/^\s*NAME +ZIP +SINCE +NOTE\s+Kept +1 +1999-01-31\s*$/);
    expect(warnings).toEqual(["content_missing"]);
  });
});

describe("xlsb", () => {
  test("from a preview of Excel 2007 keeps its sheets", async () => {
    const result = await documents.convert(file("a.xlsb", made.xlsb({ fromPreview: true })), "csv");
    expect(textOf(result)).toBe("Quarterly\n");
  });

  test("is mended only where it has such a record", () => {
    const bytes = fc.array(fc.constantFrom(0x9c, 0x01, 0x00, 0x0f, 0x80, 0xff), { maxLength: 19 });
    fc.assert(
      fc.property(bytes, (values) => expect(mendSheetList(Buffer.from(values))).toBe(false)),
      { seed: 1 },
    );
  });
});

describe("epub", async () => {
  const { epub, xhtml } = made;
  const sheet = (name) => `<link rel="stylesheet" href="../${name}.css"/>`;
  const picture = await sharp({ create: { width: 40, height: 30, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  const book = epub(
    {
      "text/z one.xhtml": xhtml(
        `<h1 id="top">Größe</h1><a id="x"/><p class="a">SECRET</p><p><a href="a.xhtml#top">Onward</a></p>
         <svg xmlns:xlink="http://www.w3.org/1999/xlink"><image xlink:href="../My%20Picture.PNG"/></svg>`,
        sheet("one"),
      ),
      "text/lost.xhtml": undefined,
      "text/a.xhtml": xhtml(
        '<h1 id="top">Second</h1><p class="a">Shown</p><p epub:type="pagebreak">SECRET</p><img src="none.png"/>',
        sheet("two"),
      ),
    },
    {
      "book/my picture.png": picture,
      "book/one.css": '@import "more.css";',
      "book/more.css": '@import "one.css"; html > body .a { display: none }',
      "book/two.css": 'p[epub|type~="pagebreak"] { display: none } h1 { page-break-before: always }',
    },
  );

  test("prints its spine in order, with each chapter's own styles, its pictures and its links", async () => {
    const { output, warnings } = await documents.convert(file("a.epub", book), "pdf");
    const pages = tool("pdftotext", output, "-").split("\f");
    expect(pages.map((page) => page.trim().split(/\s+/))).toEqual([
      ["Größe", "Onward"],
      ["Second", "Shown"],
    ]);
    expect(tool("pdfimages", "-list", output)).toMatch(/^ +1 +0 image +40 +30/m);
    expect(tool("pdfinfo", "-dests", output)).toMatch(/^ +2 .*top/m);
    expect(warnings).toEqual(["content_missing", "images_dropped"]);
  });

  test("becomes a docx with the same content", async () => {
    const { output } = await documents.convert(file("a.epub", book), "docx");
    const xml = tool("bsdtar", "-xOf", output, "word/document.xml");
    expect(xml.replace(/<[^>]+>|\s/g, "")).toMatch(/^GrößeOnward\d*SecondShown$/);
    expect(xml).toContain("<pic:pic");
    expect(xml.match(/<w:pageBreakBefore\/>|w:type="page"/g)).toHaveLength(1);
  });

  test("with DRM is unsupported, and a scrambled font is no DRM", async () => {
    const encrypted = (algorithm, path) =>
      epub(
        { "a.xhtml": xhtml("Open") },
        {
          "font.otf": "font",
          "META-INF/encryption.xml": `<encryption><e:EncryptedData><e:EncryptionMethod Algorithm="${algorithm}"/>
            <e:CipherData><e:CipherReference URI="${path}"/></e:CipherData></e:EncryptedData></encryption>`,
        },
      );
    const locked = encrypted("http://www.w3.org/2001/04/xmlenc#aes128-cbc", "book/a.xhtml");
    const error = await failure("a.epub", locked, "pdf");
    expect(error).toMatchObject({ code: "unsupported_input", message: expect.stringContaining("DRM") });
    expect(await documents.facts(file("a.epub", locked))).toEqual({ format: "epub", encrypted: true });
    const open = encrypted("http://www.idpf.org/2008/embedding", "font.otf");
    expect(await documents.facts(file("a.epub", open))).toEqual({ format: "epub", has_text: true, encrypted: false });
  });
});
