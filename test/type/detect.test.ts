import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { FORMATS } from "../../src/catalog/formats";
import { tempDir } from "../support/folders";
import { DETECTED_IDS, samplePath } from "../support/samples";
import { IS_THOROUGH } from "../support/thorough";
import { attempt, tool } from "../support/tools";
import { detectorRig } from "./rig";

const { detectType } = await detectorRig();

const ANY = "application/octet-stream";
const mime = (name) => FORMATS[name]?.mime ?? name;
const sample = (id) => readFileSync(samplePath(id));
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));
const utf16 = (text) => Buffer.from(text, "utf16le");

function seeded(length) {
  const block = (index) => Bun.CryptoHasher.hash("sha512", String(index));
  return Buffer.concat(Array.from({ length: Math.ceil(length / 64) }, (_, index) => block(index)));
}

async function detect(content, declared, filename = "upload") {
  const bytes = Buffer.from(content, "latin1");
  let reads = 0;
  async function read(offset, length) {
    reads++;
    return bytes.subarray(offset, offset + length);
  }
  const result = await detectType({ size: bytes.length, read }, mime(declared), filename);
  return { ...result, reads };
}

async function expectType(content, declared, found, filename) {
  expect(await detect(content, declared, filename)).toMatchObject({ mime: mime(found), matches: true });
}

function encoded(from, options, name) {
  const path = join(tempDir(), name);
  tool("ffmpeg", "-v", "error", "-i", samplePath(from), ...options.split(" "), path);
  return readFileSync(path);
}

function packed(files, ...options) {
  const folder = tempDir();
  for (const [name, content] of Object.entries(files)) {
    tool("mkdir", "-p", join(folder, name, ".."));
    writeFileSync(join(folder, name), content);
  }
  tool("bsdtar", ...options, "-cf", join(folder, "out"), "-C", folder, ...Object.keys(files));
  return readFileSync(join(folder, "out"));
}

describe.each(DETECTED_IDS)("%s", (id) => {
  const isText = ["txt", "md", "csv", "tsv"].includes(id);

  test("is found whether declared or not", async () => {
    await expectType(sample(id), id, id);
    await expectType(sample(id), `${mime(id).toUpperCase()}; charset=binary`, id);
    await expectType(sample(id), ANY, id, isText ? `a.${id}` : "upload");
    await expectType(sample(id), "", id, `a.${id}`);
  });

  test("does not pass for another format", async () => {
    expect((await detect(sample(id), id === "jpg" ? "png" : "jpg")).matches).toBe(false);
  });

  test("keeps its type when cut in half", async () => {
    await expectType(sample(id).subarray(0, sample(id).length >> 1), id, id);
  });
});

test.each(
  Object.entries({
    jpg: "image/jpg image/pjpeg",
    bmp: "image/x-ms-bmp",
    ico: "image/vnd.microsoft.icon",
    heic: "image/heif",
    svg: "text/xml application/xml",
    wav: "audio/x-wav audio/vnd.wave",
    opus: "audio/ogg application/ogg",
    aac: "audio/x-hx-aac-adts audio/vnd.dlna.adts",
    m4a: "audio/x-m4a video/mp4 audio/mp4a-latm",
    wma: "video/x-ms-asf",
    mp4: "audio/mp4 video/quicktime audio/3gpp",
    webm: "audio/webm video/matroska",
    ts: "text/vnd.trolltech.linguist video/vnd.dlna.mpeg-tts",
    rtf: "application/msword text/rtf",
    html: "application/msword application/vnd.ms-excel",
    md: "text/x-markdown",
    csv: "application/vnd.ms-excel application/csv",
    tsv: "application/vnd.ms-excel",
    docx: "application/zip application/vnd.ms-word.document.macroEnabled.12",
    xls: "application/x-ole-storage application/msword",
    zip: "application/x-zip-compressed",
    rar: "application/x-rar application/x-rar-compressed",
    "tar.gz": "application/x-gzip application/x-tar application/x-compressed",
    "tar.bz2": "application/x-bzip2",
    "tar.xz": "application/x-xz",
    "tar.zst": "application/zstd",
  }),
)("%s may be declared as %s", async (id, names) => {
  for (const name of names.split(" ")) await expectType(sample(id), name, id);
});

describe("text", () => {
  test.each([
    "BMI,age\n22,40\n",
    "MZ,Mozambique\n",
    "ID3,name\n",
    "GIF89a,1989\n",
    "%PDF-1.4,header\n",
    "BZh9,x\n",
    "name\nZo\xeb M\xfcller\n",
    "\x93\xfa\x96\x7b\x8c\xea,1\n",
    "padded,file\n\0\0\0\0",
  ])("%j is text", (text) => expectType(text, "csv", "csv"));

  test.each(["BMI,age\n22,40\n", "日本語の文章です。\n", "Привет, мир"])("%j is text in UTF-16", async (text) => {
    for (const mark of ["", "\ufeff"]) {
      await expectType(utf16(mark + text), "txt", "txt");
      await expectType(utf16(mark + text).swap16(), ANY, "txt");
    }
  });

  test.each([
    ["a BOM", '\xef\xbb\xbf<?xml version="1.0"?>\n'],
    ["entities", '<!DOCTYPE svg PUBLIC "a" "b" [\n<!ENTITY x "<b>]">\n]>'],
    ["a long comment", `<!-- <html> ${"licence ".repeat(20_000)} -->`],
  ])("SVG is found after %s", (_, preamble) => expectType(joined(preamble, sample("svg")), ANY, "svg"));

  test.each([
    ["<s:svg xmlns:s='a'/>", "svg"],
    ["<!-- a -- b -->\n<P class=a>text", "html"],
    ["<?xml version='1.0'?><note><svg/></note>", "application/xml"],
    ["<!----- banner ----->\n<html>", "html"],
    ["<p@example.com> wrote", "txt"],
    ["< p and q", "txt"],
    ["<!-- a --> words <svg/>", "txt"],
  ])("%j is %s", (text, found) => expectType(text, ANY, found));

  test("keeps a subtype that nothing converts", () => expectType("{}", "application/json", "application/json"));
});

test.each([
  ["a program", "pdf", () => readFileSync("/bin/true")],
  ["a program", "txt", () => readFileSync("/bin/true")],
  ["a program holding a PDF", "pdf", () => joined("MZ\x90\0\x03\0\0\0", sample("pdf"))],
  ["noise", "txt", () => seeded(2000)],
  ["noise", "mp3", () => seeded(70_000)],
  ["zeros", "csv", () => Buffer.alloc(2000)],
  ["a mention of PDF", "pdf", () => "Files start with %PDF-1.4 as a rule."],
  ["a page with a drawing", "svg", () => "<html><svg></svg></html>"],
  ["a playlist", "mp4", () => "#EXTM3U\n#EXTINF:1,\na.ts\n"],
  ["a concat script", "avi", () => "ffconcat version 1.0\nfile a.avi\n"],
])("%s does not pass for %s", async (_, declared, content) => {
  expect((await detect(content(), declared, `a.${declared}`)).matches).toBe(false);
});

test.each([
  ["gif", "-f apng", "png"],
  ["gif", "-frames:v 2 -cpu-used 8 -pix_fmt yuv420p -f avif", "avif"],
  ["wav", "-rf64 always -f wav", "wav"],
  ["wav", "-c:a pcm_s16le -f aiff", "aiff"],
  ["wav", "-f eac3", "ac3"],
  ["mp4", "-vn -c copy -f mp4", "m4a"],
  ["mp4", "-c copy -f ipod", "mp4"],
  ["mp4", "-c copy -mpegts_m2ts_mode 1 -f mpegts", "ts"],
  ["mp4", "-f vob", "mpeg"],
  ["mp4", "-c:v libtheora -f ogg", "video/ogg"],
])("%s encoded with %s is %s", (from, options, found) => expectType(encoded(from, options, "out"), ANY, found));

describe("what precedes the content", () => {
  test.each(["mp3", "flac", "aac"])("%s is found behind 2 MB of cover art in two reads", async (id) => {
    const tagged = joined("ID3\x03\0\0\x01\0\0\0", Buffer.alloc(2 ** 21, 7), sample(id));
    expect(await detect(tagged, ANY)).toEqual({ mime: mime(id), matches: true, reads: 2 });
  });
  test.each(["mp3", "aac", "ts"])("%s may start in mid-frame", (id) => expectType(sample(id).subarray(401), ANY, id));
  test("a PDF may follow junk", () => expectType(joined("Warning: x\n", sample("pdf")), "pdf", "pdf"));
  test("QuickTime needs no ftyp", () => expectType(sample("mov").subarray(20), ANY, "mov"));
});

describe("containers", () => {
  const big = seeded(1_200_000);

  test("a zip64 docx is found by its directory", async () => {
    const files = { "media/big.bin": big, "word/document.xml": "<a/>", "[Content_Types].xml": "<a/>" };
    const result = await detect(packed(files, "--format=zip", "--options=zip64"), "zip");
    expect(result).toEqual({ mime: mime("docx"), matches: true, reads: 2 });
  });

  test("a mimetype entry may be deflated and last", async () => {
    await expectType(packed({ "content.xml": "<a/>", mimetype: mime("ods") }, "--format=zip"), ANY, "ods");
  });

  test("a zip of documents is a zip", async () => {
    await expectType(packed({ "a.docx": sample("docx") }, "--format=zip", "--options=compression=store"), ANY, "zip");
    await expectType(joined("PK\x05\x06", Buffer.alloc(18)), "zip", "zip");
  });

  test("a locked package takes the type that is claimed for it", async () => {
    const locked = sample("doc");
    utf16("EncryptedPackage\0").copy(locked, locked.lastIndexOf(utf16("WordDocument")));
    await expectType(locked, "xlsx", "xlsx");
    await expectType(locked, ANY, "pptx", "a.pptx");
    await expectType(locked, ANY, "application/encrypted");
  });

  test.each([
    ["gzip", "tar.gz", "gz"],
    ["bzip2", "tar.bz2", "application/x-bzip2"],
    ["xz", "tar.xz", "application/x-xz"],
    ["zstd", "tar.zst", "application/zstd"],
  ])("%s is looked into", async (program, tar, plain) => {
    await expectType(packed({ "BM.bin": big }, "--format=v7", `--${program}`), ANY, tar);
    await expectType(attempt(program, "-c", samplePath("wav")).bytes, tar, plain, `a.${tar}`);
  });
});

test("a large image takes one read", async () => {
  for (const id of ["png", "jpg", "webp", "heic", "tiff"]) {
    expect(await detect(joined(sample(id), Buffer.alloc(2 ** 20)), ANY)).toMatchObject({ mime: mime(id), reads: 1 });
  }
});

test("a failure of the source passes through", async () => {
  const bytes = joined(sample("tar.bz2"), Buffer.alloc(2 ** 17));
  const read = async (_, length) => (length > 2 ** 16 ? Promise.reject(new Error("down")) : bytes.subarray(0, length));
  await expect(detectType({ size: bytes.length, read }, ANY, "a")).rejects.toThrow("down");
});

test("any bytes get an answer in a bounded number of reads", async () => {
  const edits = fc.array(fc.tuple(fc.oneof(fc.nat(96), fc.integer()), fc.nat(255)), { maxLength: 12 });
  const length = fc.option(fc.oneof(fc.nat(40), fc.nat(4000)), { freq: 2, nil: undefined });
  const damaged = fc.tuple(fc.constantFrom(...DETECTED_IDS), edits, length).map(([id, changes, end]) => {
    const bytes = sample(id);
    for (const [at, value] of changes) bytes[Math.abs(at) % bytes.length] = value;
    return bytes.subarray(0, end);
  });
  const content = fc.oneof({ arbitrary: damaged, weight: 5 }, { arbitrary: fc.uint8Array(), weight: 1 });
  const property = fc.asyncProperty(content, fc.constantFrom(ANY, ...DETECTED_IDS), async (bytes, declared) => {
    const result = await detect(bytes, declared);
    expect(result.mime).toMatch(/^[\w.+-]+\/[\w.+-]+$/);
    expect(result.reads).toBeLessThanOrEqual(24);
    if (result.mime === mime(declared)) expect(result.matches).toBe(true);
  });
  await fc.assert(property, { seed: 7, numRuns: IS_THOROUGH ? 1500 : 400 });
});

test("a Works sheet, which we cannot recognise, may be declared as the old formats near it are", async () => {
  const works = joined("\xff\0\x02\0\x04\x04", seeded(200));
  for (const declared of ["wps", "wks", "wk1", "sxw", "sxc", "sxi", "sxd"]) await expectType(works, declared, ANY);
  await expectType(sample("wks"), "wps", "wks");
});
