import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROUTES } from "../../src/catalog/routes";
import { tempDir } from "./folders";
import { tool } from "./tools";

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
const TEXT_STARTS = { rtf: /^\{\\rtf/, html: /^<!doctype html/i, txt: /^[^<{]/, csv: /^[^<{]/ };

function readImage(path, target) {
  expect(tool("identify", "-regard-warnings", "-format", "%m %k\n", path)).toMatch(IMAGE_TYPES[target]);
}

function documentText(path, target) {
  if (target === "pdf") return tool("pdftotext", path, "-");
  if (target in TEXT_PARTS) return tool("bsdtar", "-xOf", path, TEXT_PARTS[target]).replace(/<[^>]+>/g, "");
  const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  expect(text).toMatch(TEXT_STARTS[target]);
  return text;
}

/** Checks with another tool that the result of converting a sample is whole, and is what its name says. */
export function readBack(path, target, source) {
  const { family } = ROUTES.find((route) => route.target === target && route.sources.includes(source));
  if (target === "pdf") tool("qpdf", "--check", path);
  if (target in IMAGE_TYPES) return readImage(path, target);
  if (family === "image") return expect(tool("pdfimages", "-list", path)).toMatch(/^ +1 +0 image/m);
  if (family === "document" && target === "zip") {
    const folder = tempDir("pages");
    tool("bsdtar", "-xf", path, "-C", folder);
    return readImage(join(folder, tool("bsdtar", "-tf", path).split("\n")[0]), "png");
  }
  if (family === "document") return expect(documentText(path, target), target).toContain("Quarterly");
  throw new Error(`Nothing reads ${target} back.`);
}
