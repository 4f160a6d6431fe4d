import { beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { PDFEngines } from "chromiumly";
import { PDFDocument } from "pdf-lib";
import sharp from "sharp";
import { book, inspect, saved, textOf } from "../support/pdf";
import { attempt, tool } from "../support/tools";
import { file, sample, sharedGotenberg } from "./rig";

let port = null;
beforeAll(async () => {
  port = await sharedGotenberg();
});

const at = (route) => `/forms/pdfengines/${route}`;
const sent = (path, name = "in.pdf") => file(name, readFileSync(path));

/** Pages of 300 by 400 points that say WORD1, WORD2 and so on, in their lower left corner. */
async function numbered(word, count, name = `${word}.pdf`) {
  const pdf = await PDFDocument.create();
  for (let page = 1; page <= count; page++) pdf.addPage([300, 400]).drawText(`${word}${page}`, { x: 5, y: 5, size: 8 });
  return saved(await pdf.save(), name);
}

const five = await numbered("p", 5);
const one = await numbered("p", 1);
const red = await book("Red");
const solid = (background, width, height) =>
  sharp({ create: { width, height, channels: 3, background } })
    .png()
    .toBuffer();

const pageTexts = (path) =>
  attempt("pdftotext", "-raw", path, "-")
    .out.split("\f")
    .slice(0, -1)
    .map((page) => page.trim().replace(/\s+/g, " "));

/** The text of each PDF in a zip, by its name. */
function zipTexts(bytes) {
  const zip = saved(bytes, "parts.zip");
  const textIn = (name) => textOf(saved(attempt("bsdtar", "-xOf", zip, name).bytes));
  const names = tool("bsdtar", "-tf", zip).split("\n");
  return Object.fromEntries(names.map((name) => [name, textIn(name)]));
}

/** The left, top, right and bottom of what has exactly this colour, in points from the upper left. */
async function extentOf(path, colour, page = 1) {
  const png = attempt("pdftoppm", "-png", "-r", "72", "-f", `${page}`, "-l", `${page}`, path).bytes;
  const { data, info } = await sharp(png).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const extent = [Infinity, Infinity, 0, 0];
  for (let pixel = 0; pixel * 3 < data.length; pixel++) {
    if (colour.some((channel, offset) => data[pixel * 3 + offset] !== channel)) continue;
    const [x, y] = [pixel % info.width, Math.floor(pixel / info.width)];
    extent.splice(
      0,
      4,
      Math.min(extent[0], x),
      Math.min(extent[1], y),
      Math.max(extent[2], x + 1),
      Math.max(extent[3], y + 1),
    );
  }
  return extent;
}

/** Rendering may move an edge by a pixel or so. */
function expectNear(extent, expected) {
  expect(extent.map((edge, side) => (Math.abs(edge - expected[side]) <= 2 ? expected[side] : edge))).toEqual(expected);
}

const turnsOf = (path, ...options) =>
  [...tool("pdfinfo", ...options, "-l", "99", path).matchAll(/rot: +(\d+)/g)].map(([, turn]) => Number(turn));

describe("merge", () => {
  test("takes the files in alphanumeric order, and adds no bookmarks", async () => {
    const files = [await numbered("z", 1, "z.pdf"), await numbered("t", 1, "10.pdf"), await numbered("n", 2, "9.pdf")];
    const merged = saved(await PDFEngines.merge({ files }));
    expect(pageTexts(merged)).toEqual(["n1", "n2", "t1", "z1"]);
    expect(inspect(merged).outline).toEqual([]);
  });

  test("then marks, turns, flattens and locks the result", async () => {
    const merged = await PDFEngines.merge({
      files: [readFileSync(one), readFileSync(red)],
      watermark: { source: "text", expression: "Under", pages: "1", options: { rotation: 0 } },
      stamp: { source: "text", expression: "%p of %P", pages: "1,l", options: { rotation: 0 } },
      rotate: { angle: 180, pages: "1" },
      flatten: true,
      userPassword: "open",
    });
    const opened = saved("");
    tool("qpdf", "--password=open", "--decrypt", saved(merged), opened);
    expect(attempt("pdfinfo", saved(merged)).code).not.toBe(0);
    expect(pageTexts(opened)[0]).toBe("Under p1 1 of 4");
    expect(pageTexts(opened)[3]).toMatch(/4 of 4.*RedValue3/);
    expect(turnsOf(opened)).toEqual([180, 0, 90, 0]);
    expect(inspect(opened).fields).toEqual([]);
  });
});

describe("split", () => {
  test("by intervals numbers each input's parts from 0, and finishes each part", async () => {
    const stamp = { source: "text", expression: "n%p", pages: "1", options: { rotation: 0 } };
    const options = { mode: "intervals", span: "3" };
    const zip = await PDFEngines.split({ files: [five, await numbered("q", 1)], options, stamp });
    expect(zipTexts(zip)).toEqual({ "p_0.pdf": "n1 p1 p2 p3", "p_1.pdf": "n1 p4 p5", "q_0.pdf": "n1 q1" });
  });

  test("by pages gives a file for each, or one with splitUnify", async () => {
    const zip = await PDFEngines.split({ files: [five], options: { mode: "pages", span: "4-9,1" } });
    expect(zipTexts(zip)).toEqual({ "p_0.pdf": "p1", "p_1.pdf": "p4", "p_2.pdf": "p5" });
    const whole = await PDFEngines.split({ files: [five], options: { mode: "pages", span: "odd,n1", unify: true } });
    expect(pageTexts(saved(whole))).toEqual(["p3", "p5"]);
  });
});

test("flatten keeps a field's value as text, and several results keep their names", async () => {
  const flat = saved(await PDFEngines.flatten([red]));
  expect(inspect(flat).fields).toEqual([]);
  expect(textOf(flat)).toContain("RedValue2");
  expect(Object.keys(zipTexts(await PDFEngines.flatten([one, red])))).toEqual(["Red.pdf", "p.pdf"]);
});

test("rotate turns the chosen pages, and passes over those that the file lacks", async () => {
  const turned = await PDFEngines.rotate({ files: [five], angle: 270, pages: "even,l,8-9" });
  expect(turnsOf(saved(turned))).toEqual([0, 270, 0, 270, 270]);
});

describe("encrypt", () => {
  const lockOf = async (options, password) =>
    tool(
      "qpdf",
      `--password=${password}`,
      "--show-encryption",
      saved(await PDFEngines.encrypt({ files: [one], options })),
    );

  test.each([
    ["allowPrinting", ["print low resolution", "print high resolution"]],
    ["allowCopying", ["extract for any purpose"]],
    ["allowModifying", ["modify other"]],
    ["allowAnnotating", ["modify annotations"]],
    ["allowFillingForms", ["modify forms"]],
    ["allowAssembling", ["modify document assembly"]],
  ])("%s=false forbids that alone", async (field, expected) => {
    const lock = await lockOf({ ownerPassword: "own", [field]: false }, "");
    const forbidden = [...lock.matchAll(/^(.*): not allowed/gm)].map(([, right]) => right);
    expect(forbidden.filter((right) => right !== "modify anything")).toEqual(expected);
  });

  test("the user's password is the owner's, unless that is given", async () => {
    expect(await lockOf({ userPassword: "open", allowCopying: false }, "open")).toContain("is owner password");
    const both = await lockOf({ userPassword: "open", ownerPassword: "own" }, "open");
    expect([both.includes("is user password"), both.includes("is owner password")]).toEqual([true, false]);
  });
});

describe("a mark", () => {
  test("is by default solid, half as wide as the page, and along its diagonal", async () => {
    const stamp = { source: "image", expression: "any.png", file: await solid("#ff0000", 100, 20) };
    const stamped = saved(await PDFEngines.stamp({ files: [one], stamp }));
    // 150 by 30 points, on a slope of 4 in 3.
    expectNear(await extentOf(stamped, [255, 0, 0]), [93, 131, 207, 269]);
  });

  test("has a point for each pixel at a scale of 1, whatever resolution a photo states", async () => {
    const photo = await sharp(await solid("black", 80, 40))
      .withDensity(300)
      .jpeg()
      .toBuffer();
    const options = { rotation: 0, scale: "1 abs" };
    const stamp = { source: "image", expression: "photo.jpg", file: photo, options };
    const stamped = saved(await PDFEngines.stamp({ files: [one], stamp }));
    expect(tool("pdfimages", "-list", stamped)).toMatch(/80 +40 .* jpeg .* 72 +72 /);
  });

  test("lies behind the content as a watermark, and a PDF's pages go by their numbers", async () => {
    const watermark = { source: "pdf", expression: "w.pdf", file: await numbered("w", 3), pages: "2-4" };
    const marked = await PDFEngines.watermark({ files: [five], watermark: { ...watermark, options: { rot: 0 } } });
    expect(pageTexts(saved(marked))).toEqual(["p1", "w2 p2", "w3 p3", "w3 p4", "p5"]);
  });

  test("may repeat, and each picture takes the next file", async () => {
    const exact = { rotation: 0, scale: "1 abs" };
    const box = { bgcolor: "green", margins: "4 6", border: "3 #ff00ff", url: "example.com/ü" };
    const stamped = saved(
      await port.bytes(at("stamp"), {
        files: sent(five),
        stampSource: ["image", "text", "image"],
        stampExpression: ["", "{n} 100%", ""],
        stampPages: ["", "1", "2"],
        stampOptions: [
          { ...exact, pos: "tr", offset: "-10 -20" },
          { ...exact, ...box, pos: "tl", font: "Courier-BoldOblique", points: 20 },
          { ...exact, pos: "br", scale: 2 },
        ],
        stamp: [file("logo.png", await solid("#ff0000", 40, 30)), file("logo.png", await solid("#0000ff", 10, 20))],
      }),
    );
    expectNear(await extentOf(stamped, [255, 0, 0]), [250, 20, 290, 50]);
    expectNear(await extentOf(stamped, [0, 0, 255], 2), [280, 360, 300, 400]);
    // Eight letters of 12 points each, with the margins and the border around them.
    expectNear(await extentOf(stamped, [255, 0, 255]), [0, 0, 114, 35]);
    expectNear(await extentOf(stamped, [0, 255, 0]), [3, 3, 111, 32]);
    expect(pageTexts(stamped).slice(0, 2)).toEqual(["p1 {n} 100%", "p2"]);
    expect(tool("pdffonts", stamped)).toContain("LiberationMono-BoldItalic");
    expect(tool("pdfinfo", "-url", stamped)).toMatch(/\n +1 +Annotation +https:\/\/example.com\/%C3%BC$/);
  });
});

test("optimize makes a JPEG of a lossless photo, at its size, and leaves other pictures alone", async () => {
  const noise = { type: "gaussian", mean: 128, sigma: 20 };
  const photo = () => sharp({ create: { width: 200, height: 200, channels: 3, background: "gray", noise } });
  const jpeg = await photo().jpeg({ quality: 100 }).toBuffer();
  const pdf = await PDFDocument.create();
  const pictures = [
    await pdf.embedPng(await photo().png().toBuffer()),
    await pdf.embedJpg(new Uint8Array(jpeg)),
    await pdf.embedPng(await photo().negate().ensureAlpha(0.5).png().toBuffer()),
  ];
  for (const picture of pictures) pdf.addPage([10, 10]).drawImage(picture, { width: 10, height: 10 });
  const files = file("photos.pdf", await pdf.save());
  const usual = await port.bytes(at("optimize"), { files });
  const kinds = tool("pdfimages", "-list", saved(usual)).matchAll(/image +(\d+) +\d+ +\w+ +\d +\d +(\w+)/g);
  expect([...kinds].map(([, width, encoding]) => `${width} ${encoding}`)).toEqual([
    "200 jpeg",
    "200 jpeg",
    "200 image",
  ]);
  expect(usual.includes(jpeg.subarray(-2000))).toBe(true);
  const rough = await port.bytes(at("merge"), { files, optimizeImages: true, imageQuality: 10 });
  expect(rough.length).toBeLessThan(usual.length - 1000);
});

const TEXT_STAMP = { stampSource: "text", stampExpression: "Draft" };

test.each([
  ["merge", { files: file("notes.txt", "Words") }, "files"],
  ["merge", { allowCopying: false }, "allowCopying"],
  ["split", {}, "splitMode"],
  ["split", { splitMode: "intervals", splitSpan: 0 }, "splitSpan"],
  ["split", { splitMode: "intervals", splitSpan: 1, splitUnify: true }, "splitUnify"],
  ["split", { splitMode: "pages", splitSpan: "first" }, "splitSpan"],
  ["split", { splitMode: "pages", splitSpan: "7" }, "splitSpan"],
  ["rotate", { rotateAngle: 45 }, "rotateAngle"],
  ["rotate", { rotateAngle: 90, rotatePages: "3-1" }, "rotatePages"],
  ["encrypt", {}, "userPassword"],
  ["encrypt", { userPassword: "a", ownerPassword: "b".repeat(200) }, "ownerPassword"],
  ["optimize", { imageQuality: 101 }, "imageQuality"],
  ["watermark", TEXT_STAMP, "watermarkSource"],
  ["stamp", { stampSource: "text" }, "stampExpression"],
  ["stamp", { stampSource: Array(21).fill("text"), stampExpression: Array(21).fill("Draft") }, "stampExpression"],
  ["stamp", { stampSource: "pdf", stamp: sample("locked.pdf") }, "stamp"],
  ["merge", { files: sample("locked.pdf") }, "files"],
  ["stamp", { stampSource: "image", stampExpression: "logo.png" }, "stamp"],
  ["stamp", { stampSource: "image", stamp: file("logo.png", "\0\x01 no picture") }, "stamp"],
  ["stamp", { ...TEXT_STAMP, stampOptions: { font: "a/b" } }, "stampOptions"],
])("%s refuses %j, and names the field", async (route, fields, field) => {
  const answer = await port.refusal(at(route), { files: sent(one), ...fields });
  expect(answer).toStartWith(`400 The form field '${field}'`);
});
