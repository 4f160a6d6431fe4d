import { zipSync } from "fflate";
import type { FormatId } from "../../catalog/formats";

// The doctor's inputs. They are made here, so that one engine's fault cannot spoil the test of another.

const TEXT = "convertd checks that it can convert this.\n";
const SAMPLE_RATE = 44_100;
const FRAME_SIDE = 64;
const FRAMES_PER_SECOND = 10;
const FRAME_COUNT = 5;

const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
const halfWords = (...values: number[]): Buffer => Buffer.from(Int16Array.from(values).buffer);

/** A chunk of RIFF, the container of WAV and AVI. Every body here has an even length, and so needs no padding. */
function chunk(id: string, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from(id), words(body.length), body]);
}

/** Describes PCM with one channel of 16 bits. */
function soundFormat(): Buffer {
  return Buffer.concat([halfWords(1, 1), words(SAMPLE_RATE, 2 * SAMPLE_RATE), halfWords(2, 16)]);
}

/** A tone that lasts as long as one frame of the movie. */
function beep(): Buffer {
  return halfWords(...Array.from({ length: SAMPLE_RATE / FRAMES_PER_SECOND }, (_, at) => 8000 * Math.sin(at / 16)));
}

function mailWithAttachment(): string {
  const headers = "From: doctor@example.org\nSubject: Doctor\nContent-Type: multipart/mixed; boundary=part";
  const attached = "Content-Disposition: attachment; filename=pages.pdf\nContent-Type: application/pdf";
  const content = `Content-Transfer-Encoding: base64\n\n${Buffer.from(twoPages()).toString("base64")}`;
  return `${headers}\n\n--part\n\n${TEXT}--part\n${attached}\n${content}\n--part--\n`;
}

function book(): Uint8Array {
  const contents = '<manifest><item id="a" href="a.xhtml"/></manifest><spine><itemref idref="a"/></spine>';
  return zipSync({
    mimetype: Buffer.from("application/epub+zip"),
    "book.opf": Buffer.from(`<package>${contents}</package>`),
    "a.xhtml": Buffer.from(`<p>${TEXT}</p>`),
  });
}

function tone(): Buffer {
  const beeps = Array.from({ length: FRAME_COUNT }, beep);
  return chunk("RIFF", "WAVE", chunk("fmt ", soundFormat()), chunk("data", ...beeps));
}

/** Uncompressed YUV 4:2:0 with sound, as a camera's frames are once they are decoded. */
function movie(): Buffer {
  const frameBytes = 1.5 * FRAME_SIDE ** 2;
  const sampleCount = (FRAME_COUNT * SAMPLE_RATE) / FRAMES_PER_SECOND;
  const header = words(1e6 / FRAMES_PER_SECOND, 0, 0, 0, FRAME_COUNT, 0, 2, 0, FRAME_SIDE, FRAME_SIDE, 0, 0, 0, 0);
  const streamHeader = (rate: number, length: number, sampleBytes: number): Buffer =>
    words(0, 0, 0, 1, rate, 0, length, 0, 0, sampleBytes, 0, 0);
  const picture = [
    chunk("strh", "vidsI420", streamHeader(FRAMES_PER_SECOND, FRAME_COUNT, 0)),
    chunk("strf", words(40, FRAME_SIDE, FRAME_SIDE), halfWords(1, 12), "I420", words(frameBytes, 0, 0, 0, 0)),
  ];
  const sound = [
    chunk("strh", "auds", words(0), streamHeader(SAMPLE_RATE, sampleCount, 2)),
    chunk("strf", soundFormat()),
  ];
  const streams = [picture, sound].map((stream) => chunk("LIST", "strl", ...stream));
  const frames = Array.from({ length: FRAME_COUNT }, (_, at) => [
    chunk("00dc", Buffer.alloc(frameBytes, 100 + 10 * at)),
    chunk("01wb", beep()),
  ]);
  const headers = chunk("LIST", "hdrl", chunk("avih", header), ...streams);
  return chunk("RIFF", "AVI ", headers, chunk("LIST", "movi", ...frames.flat()));
}

/** A 16 by 16 screen in black and white, with two frames of one pixel. */
function animation(): Buffer {
  const screen = "10001000800000" + "000000ffffff";
  const frame = (pixel: string): string => `21f904000a000000 2c000000000100010000 0202${pixel}0100`.replaceAll(" ", "");
  return Buffer.concat([Buffer.from("GIF89a"), Buffer.from(`${screen}${frame("44")}${frame("4c")}3b`, "hex")]);
}

function twoPages(): string {
  const content = "BT /F 12 Tf 10 30 Td (convertd) Tj ET";
  const page =
    "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 72 72] /Contents 5 0 R /Resources << /Font << /F 6 0 R >> >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R 4 0 R] /Count 2 >>",
    page,
    page,
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
  ];
  const size = objects.length + 1;
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${size}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${body}${table}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
}

/** One slide with one line of text. */
function slides(): Uint8Array {
  const type = "application/vnd.oasis.opendocument.presentation";
  const namespaces = (...names: string[]): string =>
    names.map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`).join(" ");
  const entry = (path: string, mime: string): string =>
    `<manifest:file-entry manifest:full-path="${path}" manifest:media-type="${mime}"/>`;
  const entries = entry("/", type) + entry("content.xml", "text/xml");
  const manifest = `<manifest:manifest ${namespaces("manifest")}>${entries}</manifest:manifest>`;
  const box = `<drawing:frame><drawing:text-box><text:p>${TEXT}</text:p></drawing:text-box></drawing:frame>`;
  const body = `<office:body><office:presentation><drawing:page>${box}</drawing:page></office:presentation></office:body>`;
  const content = `<office:document-content ${namespaces("office", "drawing", "text")}>${body}</office:document-content>`;
  const parts = { mimetype: type, "META-INF/manifest.xml": manifest, "content.xml": content };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, Buffer.from(text)])), {
    level: 0,
  });
}

function savedPage(): string {
  const part = `--part\nContent-Type: text/html; charset=utf-8\n\n<p>${TEXT}</p>\n--part--\n`;
  return `MIME-Version: 1.0\nContent-Type: multipart/related; boundary="part"\n\n${part}`;
}

function wordXml(): string {
  const body = `<w:body><w:p><w:r><w:t>${TEXT}</w:t></w:r></w:p></w:body>`;
  const root = `<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml">${body}</w:wordDocument>`;
  return `<?xml version="1.0"?>\n<?mso-application progid="Word.Document"?>\n${root}`;
}

export const SAMPLE_FILES = {
  svg: () => '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><circle cx="8" cy="8" r="6"/></svg>',
  wav: tone,
  avi: movie,
  gif: animation,
  txt: () => TEXT,
  srt: () => "1\n00:00:01,000 --> 00:00:02,000\nSample\n",
  md: () => `# Doctor\n\n${TEXT}`,
  mhtml: savedPage,
  epub: book,
  eml: mailWithAttachment,
  wordml: wordXml,
  csv: () => "name,count\napples,3\npears,4\n",
  odp: slides,
  pdf: twoPages,
  zip: () => zipSync({ "note.txt": Buffer.from(TEXT) }),
} satisfies Partial<Record<FormatId, () => Uint8Array | string>>;
