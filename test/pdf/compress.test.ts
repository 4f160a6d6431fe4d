import { describe, expect, test } from "bun:test";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { PDFDocument, PDFHexString, PDFName, PDFString } from "pdf-lib";
import sharp from "sharp";
import { tokensOf } from "../../src/engines/pdf/worker/tokens";
import { documents } from "../support/document";
import { inputPath, tempDir } from "../support/folders";
import { pdfaXmp } from "../support/pdf";
import { attempt, tool } from "../support/tools";

const SIDE = 600;
const fresh = (name) => join(tempDir("compress"), name);
const sizeOf = (path) => statSync(path).size;
const compress = (file, options = {}, request = {}) => documents.run([file], [{ op: "compress", ...options }], request);

const photos = {};

function photo(channels, seed = 1) {
  photos[`${channels} ${seed}`] ??= drawPhoto(channels, seed);
  return photos[`${channels} ${seed}`];
}

/** Samples that vary smoothly, differently in each channel, with some grain. */
function drawPhoto(channels, seed) {
  let state = seed;
  return Buffer.alloc(SIDE * SIDE * channels).map((_, at) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    const pixel = Math.floor(at / channels);
    const wave = Math.sin((pixel % SIDE) / 90 + (at % channels) * 2 + seed) * Math.cos(pixel / SIDE / 130);
    return 90 + wave * 70 + (state >>> 28);
  });
}

/** Grey line art of 1200 pixels a side, in black and white only. */
const drawing = await sharp(
  Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="1200"><rect width="1200" height="1200" fill="#fff"/>
    <circle cx="400" cy="400" r="300"/><circle cx="800" cy="800" r="330" fill="none" stroke="#000" stroke-width="9"/>
    <rect x="0" y="1181" width="1200" height="1"/></svg>`,
  ),
)
  .threshold()
  .toColourspace("b-w")
  .removeAlpha()
  .raw()
  .toBuffer();

const bits = Buffer.alloc(drawing.length / 8).map((_, at) =>
  drawing.subarray(at * 8, at * 8 + 8).reduce((byte, sample) => byte * 2 + (sample ? 1 : 0), 0),
);

const rgbPhoto = (seed) => sharp(photo(3, seed), { raw: { width: SIDE, height: SIDE, channels: 3 } });
const jpeg = await rgbPhoto(1).jpeg({ quality: 98 }).toBuffer();

const encodings = new Map();

/** Has ImageMagick encode raw samples, once. */
function encoded(samples, layout, name) {
  const key = `${Bun.hash(samples)} ${layout} ${name}`;
  if (encodings.has(key)) return encodings.get(key);
  const raw = fresh("samples");
  const path = fresh(name);
  writeFileSync(raw, samples);
  tool("convert", "-size", `${SIDE}x${SIDE}`, "-depth", "8", `${layout}:${raw}`, path);
  encodings.set(key, readFileSync(path));
  return encodings.get(key);
}

/** `build` adds pages of 144 points a side, on which 600 pixels are 300 dpi. */
async function pdfWith(build) {
  const pdf = await PDFDocument.create({ updateMetadata: false });
  const { context } = pdf;
  const stream = (data, dict = {}) => context.register(context.stream(data, dict));
  const usual = { Subtype: "Image", Width: SIDE, Height: SIDE, BitsPerComponent: 8, ColorSpace: "DeviceRGB" };
  const image = (data, dict) => stream(data, { ...usual, ...dict });
  function page(content, resources, entries = {}) {
    const { node } = pdf.addPage([144, 144]);
    const all = {
      Contents: stream(`0 0.6 0 rg 0 0 144 144 re f 1 0 0 rg ${content}`),
      Resources: resources,
      ...entries,
    };
    for (const [key, value] of Object.entries(all)) node.set(PDFName.of(key), context.obj(value));
  }
  const show = (picture, entries) => page("144 0 0 144 0 0 cm /P Do", { XObject: { P: picture } }, entries);
  await build({ pdf, stream, image, page, show, photo: () => image(jpeg, { Filter: "DCTDecode" }) });
  const path = fresh("in.pdf");
  writeFileSync(path, await pdf.save({ useObjectStreams: false }));
  return path;
}

/** Each picture as poppler lists it, such as "300 rgb 8 jpeg". */
function pictures(path) {
  const rows = tool("pdfimages", "-list", path).trim().split("\n").slice(2);
  return rows.map((row) => row.trim().split(/\s+/)).map((cells) => [3, 5, 7, 8].map((at) => cells[at]).join(" "));
}

function rendered(path, page, dpi) {
  const output = fresh("page");
  tool("pdftoppm", "-r", `${dpi}`, "-f", `${page}`, "-l", `${page}`, "-cropbox", "-singlefile", path, output);
  return readFileSync(`${output}.ppm`);
}

/** The mean difference between the samples of two renderings. */
function difference(before, after, page = 1, dpi = 50) {
  const one = rendered(before, page, dpi);
  const other = rendered(after, page, dpi);
  expect(other.length).toBe(one.length);
  return one.reduce((sum, sample, at) => sum + Math.abs(sample - other[at]), 0) / one.length;
}

const BILEVEL = { Width: 1200, Height: 1200, BitsPerComponent: 1, ColorSpace: "DeviceGray" };
const STENCIL = { ...BILEVEL, ColorSpace: undefined, ImageMask: true };
const INVERTED = [1, 0, 1, 0, 1, 0, 1, 0];
const ramp = PDFHexString.of(
  Buffer.from(Array.from({ length: 768 }, (_, at) => (at % 3 ? at / 3 : 200))).toString("hex"),
);

async function predicted() {
  const png = await rgbPhoto(1).png({ adaptiveFiltering: true }).toBuffer();
  const chunks = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      chunks.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return [Buffer.concat(chunks), { Filter: "FlateDecode", DecodeParms: { Predictor: 15, Colors: 3, Columns: SIDE } }];
}

/** How to make each kind of picture, and what poppler lists once it is compressed. */
const KINDS = {
  JPEG: [({ photo }) => photo(), "300 rgb 8 jpeg"],
  "JPEG in ASCII": [
    ({ image }) => image(`${jpeg.toString("hex")}>`, { Filter: ["ASCIIHexDecode", "DCTDecode"] }),
    "300 rgb 8 jpeg",
  ],
  "JPEG with an orientation, which PDF ignores": [
    async ({ image }) =>
      image(await rgbPhoto(1).withMetadata({ orientation: 6 }).jpeg().toBuffer(), { Filter: "DCTDecode" }),
    "300 rgb 8 jpeg",
  ],
  "JPEG 2000": [({ image }) => image(encoded(photo(3), "rgb", "a.jp2"), { Filter: "JPXDecode" }), "300 rgb 8 jpeg"],
  "grey JPEG 2000": [
    ({ image }) => image(encoded(photo(1), "gray", "a.jp2"), { Filter: "JPXDecode", ColorSpace: "DeviceGray" }),
    "300 gray 8 jpeg",
  ],
  "Flate with predictors": [async ({ image }) => image(...(await predicted())), "300 rgb 8 jpeg"],
  "inverted grey": [({ image }) => image(photo(1), { ColorSpace: "DeviceGray", Decode: [1, 0] }), "300 gray 8 jpeg"],
  "16 bits": [
    ({ image }) =>
      image(Buffer.from([...photo(1)].flatMap((high) => [high, 7])), {
        ColorSpace: "DeviceGray",
        BitsPerComponent: 16,
      }),
    "300 gray 8 jpeg",
  ],
  ICC: [
    async ({ image, stream }) => {
      const { icc } = await sharp(await rgbPhoto(1).withIccProfile("p3").jpeg().toBuffer()).metadata();
      return image(photo(3), { ColorSpace: ["ICCBased", stream(icc, { N: 3 })] });
    },
    "300 icc 8 jpeg",
  ],
  CMYK: [({ image }) => image(photo(4), { ColorSpace: "DeviceCMYK" }), "300 cmyk 8 jpeg"],
  "Adobe's CMYK JPEG": [
    ({ image }) =>
      image(encoded(photo(4), "cmyk", "a.jpg"), { ColorSpace: "DeviceCMYK", Filter: "DCTDecode", Decode: INVERTED }),
    "300 cmyk 8 jpeg",
  ],
  indexed: [({ image }) => image(photo(1), { ColorSpace: ["Indexed", "DeviceRGB", 255, ramp] }), "300 rgb 8 jpeg"],
  "line art": [
    ({ image }) =>
      image(
        drawing.map((sample) => sample || 40),
        { ...BILEVEL, BitsPerComponent: 8 },
      ),
    /^300 \w+ \d image$/,
  ],
  bilevel: [({ image }) => image(bits, BILEVEL), "600 gray 1 ccitt"],
  "inverted stencil": [({ image }) => image(bits, { ...STENCIL, Decode: [1, 0] }), "600 - 1 ccitt"],
  "stencil mask": [({ image }) => image(photo(3), { Mask: image(bits, STENCIL) }), "300 rgb 8 jpeg, 600 - 1 ccitt"],
  "soft mask": [
    ({ image }) => image(photo(3), { SMask: image(photo(1, 2), { ColorSpace: "DeviceGray" }) }),
    "300 rgb 8 jpeg, 300 gray 8 image",
  ],
  matte: [
    ({ image }) =>
      image(photo(3), { SMask: image(Buffer.alloc(SIDE * SIDE, 250), { ColorSpace: "DeviceGray", Matte: [0, 0, 0] }) }),
    "600 rgb 8 jpeg, 600 gray 8 image",
  ],
  "colour key": [({ image }) => image(photo(3), { Mask: [0, 90, 0, 255, 0, 255] }), "600 rgb 8 image"],
  Lab: [({ image }) => image(photo(3), { ColorSpace: ["Lab", { WhitePoint: [0.96, 1, 0.82] }] }), "600 lab 8 image"],
};

describe("each kind of picture", () => {
  test.each(Object.keys(KINDS))("%s looks the same in fewer bytes", async (kind) => {
    const [make, expected] = KINDS[kind];
    const input = await pdfWith(async (tools) => tools.show(await make(tools)));
    const { output, warnings } = await compress(input);
    expect(pictures(output).join(", ")).toMatch(expected);
    expect(difference(input, output)).toBeLessThan(3);
    expect(sizeOf(output)).toBeLessThan(sizeOf(input));
    expect(warnings).toEqual([]);
    tool("qpdf", "--check", output);
  });

  test("lossless changes no pixel of any", async () => {
    const input = await pdfWith(async (tools) => {
      for (const [make] of Object.values(KINDS)) tools.show(await make(tools));
    });
    const { output } = await compress(input, { level: "lossless" });
    const pages = (path) => Bun.hash(Bun.spawnSync(["pdftoppm", "-r", "100", path]).stdout);
    expect(pages(output)).toBe(pages(input));
    expect(sizeOf(output)).toBeLessThan(sizeOf(input) * 0.8);
  });

  test("a fax is thinned out, and keeps a line of one dot", async () => {
    const fax = (await compress(await pdfWith(({ show, image }) => show(image(bits, BILEVEL))), { level: "print" }))
      .output;
    expect(pictures(fax)).toEqual(["1200 gray 1 ccitt"]);
    const { output } = await compress(fax);
    const prefix = fresh("picture");
    tool("pdfimages", "-png", output, prefix);
    const dots = await sharp(`${prefix}-000.png`).toColourspace("b-w").raw().toBuffer();
    expect([589, 590, 591].map((row) => dots[row * 600 + 10])).toEqual([255, 0, 255]);
  });

  test("a damaged JPEG is left as it is", async () => {
    const cut = jpeg.subarray(0, jpeg.length / 2);
    const { output } = await compress(await pdfWith(({ show, image }) => show(image(cut, { Filter: "DCTDecode" }))));
    expect(readFileSync(output).includes(cut)).toBe(true);
  });
});

describe("a picture's resolution", () => {
  const form = ({ stream, photo }, entries) =>
    stream("72 0 0 72 0 0 cm /P Do", {
      Subtype: "Form",
      BBox: [0, 0, 72, 72],
      Resources: { XObject: { P: photo() } },
      ...entries,
    });
  const PLACES = {
    "its largest use": [
      300,
      ({ page, photo }) =>
        page("q 9 0 0 9 0 0 cm /P Do Q q 0 144 -144 0 144 0 cm /P Do Q 20 0 0 20 0 0 cm /P Do", {
          XObject: { P: photo() },
        }),
    ],
    "a form's matrix": [
      75,
      (tools) => tools.page("/F Do", { XObject: { F: form(tools, { Matrix: [0.5, 0, 0, 0.5, 0, 0] }) } }),
    ],
    "a pattern": [
      150,
      (tools) => {
        const tile = form(tools, {
          Subtype: undefined,
          PatternType: 1,
          PaintType: 1,
          TilingType: 1,
          XStep: 72,
          YStep: 72,
        });
        tools.page("0.1 0 0 0.1 0 0 cm /Pattern cs /T scn 0 0 1440 1440 re f", { Pattern: { T: tile } });
      },
    ],
    "an annotation": [
      225,
      (tools) => tools.page("", {}, { Annots: [{ Subtype: "Stamp", Rect: [0, 0, 108, 108], AP: { N: form(tools) } }] }),
    ],
    "the page's unit": [600, ({ show, photo }) => show(photo(), { UserUnit: 2 })],
    "operators, and not strings or inline pictures": [
      150,
      ({ page, photo }) =>
        page("(a (b) \\) .1 0 0 .1 0 0 cm) Tj BI /W 4 /H 1 /BPC 8 /CS /G ID (((( EI\n72 0 0 72 0 0 cm /P#201 Do", {
          XObject: { "P 1": photo() },
        }),
    ],
  };
  test.each(Object.keys(PLACES))("follows from %s", async (place) => {
    const [width, build] = PLACES[place];
    const { output } = await compress(await pdfWith(build));
    expect(attempt("qpdf", "--json", output).out).toContain(`"/Width": ${width}\n`);
  });

  test("is kept where content that may draw it cannot be read", async () => {
    const input = await pdfWith(({ page, stream, photo }) => {
      const resources = { XObject: { P: photo() } };
      page("20 0 0 20 0 0 cm /P Do", resources);
      page("", resources, { Contents: stream("not deflated", { Filter: "FlateDecode" }) });
    });
    expect(pictures((await compress(input)).output)).toEqual(["600 rgb 8 jpeg"]);
  });

  test("a form that draws itself ends", async () => {
    const input = await pdfWith(({ page, stream, photo }) => {
      const loop = stream("0.9 0 0 0.9 0 0 cm /F Do 0.9 0 0 0.8 0 0 cm /F Do", { Subtype: "Form", BBox: [0, 0, 9, 9] });
      page("/F Do 144 0 0 144 0 0 cm /P Do", { XObject: { F: loop, P: photo() } });
    });
    expect(sizeOf((await compress(input)).output)).toBeLessThan(sizeOf(input));
  });

  test("each level has its own", async () => {
    const input = await pdfWith(({ page, photo }) => page("72 0 0 72 0 0 cm /P Do", { XObject: { P: photo() } }));
    const widths = [];
    for (const level of ["lossless", "print", "ebook", "screen"]) {
      widths.push(Number.parseInt(pictures((await compress(input, { level })).output)[0], 10));
    }
    expect(widths).toEqual([600, 300, 150, 96]);
  });

  test("any bytes are read as tokens to their end", () => {
    const pieces = fc.array(fc.constantFrom(..."()<>[]/%\\#\n 1.", "ID", "EI", "<<", "\xff"), { maxLength: 60 });
    fc.assert(
      fc.property(pieces, (parts) => {
        const ends = [...tokensOf(parts.join(""))].map(({ end }) => end);
        return ends.every((end, at) => end > (ends[at - 1] ?? 0) && end <= parts.join("").length);
      }),
      { seed: 1 },
    );
  });
});

describe("the document", () => {
  const json = (path, key) =>
    JSON.stringify(JSON.parse(tool("qpdf", "--json", `--json-key=${key}`, path))[key]).replace(/\d+ 0 R/g, "");

  test("duplicates and pictures that are never drawn go", async () => {
    const input = await pdfWith(({ show, page, image, photo: same }) => {
      for (let copy = 0; copy < 3; copy++) show(same());
      page("", { XObject: { Unused: image(deflateSync(photo(3)), { Filter: "FlateDecode" }) } });
    });
    const { output } = await compress(input, { level: "lossless" });
    expect(pictures(output)).toHaveLength(3);
    expect(sizeOf(output)).toBeLessThan(jpeg.length + 3000);
  });

  test("turned, cropped and mixed pages, fields, links and attachments stay", async () => {
    const input = await pdfWith(async ({ pdf, show, photo }) => {
      show(photo(), { Rotate: 90, CropBox: [10, 20, 100, 140] });
      const link = {
        Subtype: "Link",
        Rect: [0, 0, 50, 50],
        A: { S: "URI", URI: PDFString.of("https://example.org/") },
      };
      show(photo(), { MediaBox: [0, 0, 300, 200], Annots: [link] });
      const field = pdf.getForm().createTextField("name");
      field.setText("Ada");
      field.addToPage(pdf.addPage([400, 300]));
      await pdf.attach(Buffer.from("<invoice/>".repeat(99)), "invoice.xml");
    });
    const { output } = await compress(input);
    for (const page of [1, 2, 3]) expect(difference(input, output, page)).toBeLessThan(3);
    expect(json(output, "acroform")).toBe(json(input, "acroform"));
    expect(tool("pdfinfo", "-url", output)).toContain("https://example.org/");
    expect(tool("qpdf", "--show-attachment=invoice.xml", output)).toBe("<invoice/>".repeat(99));
  });

  test("tags, text and bookmarks stay", async () => {
    const input = await pdfWith(({ pdf, page, photo }) => {
      const { context, catalog } = pdf;
      const resources = {
        XObject: { P: photo() },
        Font: { F: { Type: "Font", Subtype: "Type1", BaseFont: "Courier" } },
      };
      page("/P <</MCID 0>> BDC BT /F 9 Tf 9 9 Td (Some text.) Tj ET EMC 99 0 0 99 0 40 cm /P Do", resources, {
        StructParents: 0,
      });
      const Pg = pdf.getPage(0).ref;
      const tree = context.nextRef();
      const paragraph = context.register(context.obj({ S: "P", P: tree, Pg, K: 0 }));
      context.assign(
        tree,
        context.obj({ Type: "StructTreeRoot", K: [paragraph], ParentTree: { Nums: [0, [paragraph]] } }),
      );
      const bookmark = context.register(context.obj({ Title: PDFString.of("Two"), Dest: [Pg, "Fit"] }));
      catalog.set(PDFName.of("StructTreeRoot"), tree);
      catalog.set(PDFName.of("Outlines"), context.obj({ First: bookmark, Last: bookmark }));
    });
    const { output } = await compress(input);
    expect(sizeOf(output)).toBeLessThan(sizeOf(input));
    expect(tool("pdfinfo", "-struct-text", output)).toContain("Some text.");
    expect(tool("pdfinfo", "-struct-text", output)).toBe(tool("pdfinfo", "-struct-text", input));
    expect(json(output, "outlines")).toContain("Two");
    expect(json(output, "outlines")).toBe(json(input, "outlines"));
  });

  test.each([
    [{ path: inputPath("locked.pdf"), password: "open-sesame" }, ["encryption_removed"]],
    [{ path: inputPath("sloppy.pdf") }, []],
    [{ path: inputPath("cropped.pdf") }, []],
  ])("%j keeps its text and does not grow", async (file, expected) => {
    const { output, warnings } = await compress(file);
    expect(warnings).toEqual(expected);
    expect(tool("pdftotext", output, "-")).toBe(tool("pdftotext", "-upw", "open-sesame", file.path, "-"));
    expect(sizeOf(output)).toBeLessThanOrEqual(sizeOf(file.path));
  });

  test("a file with a wrong table of objects is repaired first", async () => {
    const input = await pdfWith(({ show, photo }) => show(photo()));
    writeFileSync(input, readFileSync(input, "latin1").replace(/startxref\s+\d+/, "startxref\n99"), "latin1");
    const { output, warnings } = await compress(input);
    expect(warnings).toEqual(["input_repaired"]);
    expect(pictures(output)).toEqual(["300 rgb 8 jpeg"]);
  });

  test("bytes before the header do not hide the pictures", async () => {
    const input = await pdfWith(({ show, photo }) => show(photo()));
    writeFileSync(input, Buffer.concat([Buffer.from("\r\n\r\n"), readFileSync(input)]));
    expect(pictures((await compress(input)).output)).toEqual(["300 rgb 8 jpeg"]);
  });

  test("a file that cannot shrink comes back as it is", async () => {
    const once = (await compress(inputPath("report.pdf"))).output;
    const twice = (await compress(once, { level: "print" }, { preserveMetadata: true })).output;
    expect(readFileSync(twice).equals(readFileSync(once))).toBe(true);
  });

  test("a photo that is kept loses its camera's tags, unless the job keeps metadata", async () => {
    const tagged = await rgbPhoto(1)
      .withExif({ IFD0: { Artist: "Ada Lovelace" } })
      .jpeg()
      .toBuffer();
    const input = await pdfWith(({ show, image }) => {
      for (let copy = 0; copy < 2; copy++) show(image(tagged, { Filter: "DCTDecode" }));
    });
    for (const preserveMetadata of [false, true]) {
      const { output } = await compress(input, { level: "lossless" }, { preserveMetadata });
      expect(readFileSync(output).includes("Lovelace")).toBe(preserveMetadata);
    }
  });

  test("the fonts of joined files are stored once", async () => {
    const page = fresh("page.txt");
    writeFileSync(page, "Some text.");
    const part = (await documents.convert(page, "pdf")).output;
    const twin = fresh("twin.pdf");
    const input = fresh("joined.pdf");
    writeFileSync(twin, readFileSync(part));
    tool("qpdf", "--empty", "--pages", part, twin, "--", input);
    const { output } = await compress(input);
    const fonts = (path) => tool("pdffonts", path).split("\n").length - 2;
    expect([fonts(input), fonts(output)]).toEqual([2, 1]);
    expect(difference(input, output, 2)).toBe(0);
  });

  test("a broken signature is warned of", async () => {
    const input = await pdfWith(({ show, photo }) => {
      const signature = { ByteRange: [0, 1, 2, 3], Contents: PDFHexString.of("00") };
      show(photo(), { Annots: [{ Subtype: "Widget", FT: "Sig", Rect: [0, 0, 0, 0], V: signature }] });
    });
    expect((await compress(input)).warnings).toEqual(["signature_broken"]);
  });

  test.each([
    [1, false],
    [2, true],
  ])("PDF/A-%d keeps its claim; object streams: %p", async (part, allowed) => {
    const input = await pdfWith(({ pdf, show, photo, stream }) => {
      show(photo());
      pdf.catalog.set(PDFName.of("Metadata"), stream(pdfaXmp(part), { Type: "Metadata", Subtype: "XML" }));
    });
    const result = readFileSync((await compress(input)).output, "latin1");
    expect(result).toContain(`<pdfaid:part>${part}<`);
    expect(result.includes("/ObjStm")).toBe(allowed);
  });
});

describe("max_mb, progress and cancel", () => {
  const album = () =>
    pdfWith(({ show, image }) => {
      for (let seed = 1; seed <= 6; seed++) show(image(photo(3, seed)));
    });

  test("stronger settings are tried until the file fits, and no further", async () => {
    const input = await album();
    const usual = sizeOf((await compress(input)).output);
    const floor = await compress(input, { max_mb: 0.01, level: "print" });
    const fitted = await compress(input, { max_mb: (usual * 0.85) / 2 ** 20 });
    expect(fitted.warnings).toEqual([]);
    expect(sizeOf(fitted.output)).toBeLessThan(usual * 0.85);
    expect(sizeOf(fitted.output)).toBeGreaterThan(sizeOf(floor.output));
    expect(fitted.progress).toEqual(fitted.progress.toSorted((a, b) => a - b));
    expect(new Set(fitted.progress).size).toBeGreaterThan(6);
  });

  test("a size that is out of reach is warned of, and lossless stays lossless", async () => {
    const { output, warnings } = await compress(await album(), { max_mb: 0.1, level: "lossless" });
    expect(warnings).toEqual(["size_not_reached"]);
    expect(pictures(output)[0]).toBe("600 rgb 8 image");
  });

  test("a cancel ends the work", async () => {
    const stop = new AbortController();
    const onProgress = (fraction) => fraction > 0 && stop.abort(new Error("Cancelled."));
    await expect(compress(await album(), {}, { signal: stop.signal, onProgress })).rejects.toThrow("Cancelled.");
  });
});

test("a black-and-white scan that is stored as grey becomes a fax, with every dot", async () => {
  const input = fresh("scan.pdf");
  const pdf = await PDFDocument.create();
  const grey = { Subtype: "Image", Width: 1200, Height: 1200, BitsPerComponent: 8, ColorSpace: "DeviceGray" };
  const { node } = pdf.addPage([288, 288]);
  const name = node.newXObject("Scan", pdf.context.register(pdf.context.flateStream(drawing, grey)));
  node.addContentStream(pdf.context.register(pdf.context.stream(`288 0 0 288 0 0 cm ${name} Do`)));
  writeFileSync(input, await pdf.save());
  const { output } = await compress(input);
  expect(tool("pdfimages", "-list", output)).toMatch(/1200 +1200 +gray +1 +1 +ccitt/);
  const stem = fresh("dots");
  tool("pdfimages", "-png", output, stem);
  expect((await sharp(`${stem}-000.png`).toColourspace("b-w").raw().toBuffer()).equals(drawing)).toBe(true);
});
