import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROUTES } from "../../src/catalog/routes";
import { tempDir } from "./folders";
import { attempt, tool } from "./tools";

const IMAGE_TYPES = {
  png: /^PNG/,
  jpg: /^JPEG/,
  webp: /^WEBP/,
  gif: /^GIF/,
  tiff: /^TIFF/,
  avif: /^(AVIF|HEIC)/,
  ico: /^(ICO|PNG)/,
};

/** Where each zipped document format keeps its words. */
const TEXT_PARTS = {
  docx: "word/document.xml",
  xlsx: "xl/*.xml",
  pptx: "ppt/slides/*.xml",
  odt: "content.xml",
  ods: "content.xml",
  odp: "content.xml",
  epub: "*.xhtml",
};
const TEXT_STARTS = {
  srt: /^1\n00:00:01,000 --> /,
  vtt: /^WEBVTT\n/,
  ass: /^\[Script Info\]/,
  rtf: /^\{\\rtf/,
  html: /^<!doctype html/i,
  txt: /^[^<{]/,
  md: /^[^<{]/,
  csv: /^[^<{]/,
};

const ARCHIVE_STARTS = {
  zip: /^PK/,
  "7z": /^7z/,
  tar: /ustar/,
  "tar.gz": /^.\x8b/,
  "tar.bz2": /^BZh/,
  "tar.xz": /^.7zXZ/,
  "tar.zst": /^\(\xb5\/\xfd/,
};

const MEDIA_STREAMS = {
  mp3: /Audio: mp3/,
  wav: /Audio: pcm_/,
  ogg: /Audio: vorbis/,
  opus: /Audio: opus/,
  flac: /Audio: flac/,
  aac: /^aac.*Audio: aac/s,
  m4a: /^mov.*Audio: aac/s,
  mp4: /^mov.*Video: h264/s,
  mov: /major_brand +: qt.*Video: h264/s,
  mkv: /^matroska.*Video: h264/s,
  webm: /^matroska.*Video: vp9/s,
  avi: /^avi.*Video: /s,
};

function readImage(path, target) {
  expect(tool("identify", "-regard-warnings", "-format", "%m %k\n", path)).toMatch(IMAGE_TYPES[target]);
}

function documentText(path, target) {
  if (target === "pdf") return tool("pdftotext", path, "-");
  if (target === "json") return tool("jq", "-c", ".[] | arrays", path);
  if (target in TEXT_PARTS) return tool("bsdtar", "-xOf", path, TEXT_PARTS[target]).replace(/<[^>]+>/g, "");
  const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  expect(text).toMatch(TEXT_STARTS[target]);
  return text;
}

function readOther(path, target, source) {
  const { family } = ROUTES.find((route) => route.target === target && route.source === source);
  if (target === "pdf") tool("qpdf", "--check", path);
  if (target === "jxl") {
    tool("djxl", path, `${path}.png`);
    return readImage(`${path}.png`, "png");
  }
  if (target in IMAGE_TYPES) return readImage(path, target);
  if (source === "svg" && target === "pdf") return expect(tool("pdftocairo", "-svg", path, "-")).toContain("<path");
  if (family === "image") return expect(tool("pdfimages", "-list", path)).toMatch(/^ +1 +0 image/m);
  if (family === "document" && target === "zip") {
    const folder = tempDir("pages");
    tool("bsdtar", "-xf", path, "-C", folder);
    return readImage(join(folder, tool("bsdtar", "-tf", path).split("\n")[0]), "png");
  }
  // A sample of one row has its word in the header, and so no rows.
  if (target === "json") return expect(documentText(path, target)).toMatch(/^\[\]$|Quarterly/);
  if (family === "document") return expect(documentText(path, target), target).toContain("Quarterly");
  if (family === "archive") {
    expect(readFileSync(path, "latin1").slice(0, 300)).toMatch(ARCHIVE_STARTS[target]);
    return expect(tool("bsdtar", "-xOf", path)).not.toBeEmpty();
  }
  throw new Error(`Nothing reads back ${source} to ${target}.`);
}

/** One ffmpeg decodes them all, because it takes longer to start than to read such small files. */
function readMedia(results) {
  const inputs = results.flatMap(({ path }) => ["-i", path]);
  const outputs = results.flatMap((_, at) => `-map ${at}:v? -map ${at}:a? -enc_time_base:v 0.001 -f null -`.split(" "));
  const decoded = attempt("ffmpeg", "-v", "level+info", "-xerror", ...inputs, ...outputs);
  expect([decoded.code, decoded.err.match(/\[error\].*/)]).toEqual([0, null]);
  const [, ...descriptions] = decoded.err.split("Stream mapping")[0].split(/Input #\d+, /);
  for (const [at, { target }] of results.entries()) expect(descriptions[at], target).toMatch(MEDIA_STREAMS[target]);
}

/** Checks with other tools that the results of converting a sample are whole, and are what their names say. */
export function readBack(results, source) {
  const media = results.filter(({ target }) => target in MEDIA_STREAMS);
  if (media.length > 0) readMedia(media);
  for (const result of results) if (!media.includes(result)) readOther(result.path, result.target, source);
}
