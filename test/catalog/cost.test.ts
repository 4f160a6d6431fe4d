import { expect, test } from "bun:test";
import { estimateMs } from "../../src/catalog/cost";
import { FORMATS } from "../../src/catalog/formats";
import { ROUTES } from "../../src/catalog/routes";
import { acceptSteps } from "../../src/catalog/steps/accept";
import { FAMILIES } from "../../src/core/families";
import { DAY_MS, MB } from "../../src/core/units";
import { workClassOf } from "../../src/core/work-class";

const EVERYTHING = { installed: Object.assign(new Set(), { has: () => true }), served: FAMILIES };

function estimate(format, megabytes, steps, { facts = null, count = 1 } = {}) {
  const inputs = Array(count).fill({ name: "a", mime: FORMATS[format].mime, sizeBytes: megabytes * MB, facts });
  return estimateMs(acceptSteps(EVERYTHING, steps, inputs, true).plans, inputs);
}

const to = (target, options) => [{ op: "convert", to: target, ...options }];
const holding = (codec) => ({ facts: { tracks: [{ type: "video", codec }] } });

test.each([
  ["quick", "a remux", "mov", 300, to("mp4")],
  ["long", "a remux of a huge film", "mov", 5000, to("mp4")],
  ["long", "a transcode", "mp4", 5, to("webm")],
  ["long", "a film that is resized", "mov", 20, to("mp4", { width: 1000 })],
  ["long", "a film that is known not to be copyable", "mov", 20, to("mp4"), holding("prores")],
  ["quick", "a film that is known to be copyable", "mkv", 20, to("webm"), holding("vp9")],
  ["long", "a small film that is known to be long", "mp4", 0.1, to("webm"), { facts: { duration_seconds: 600 } }],
  ["quick", "two seconds of a film", "mp4", 200, to("gif", { trim_start: 60, trim_end: 62, width: 480 })],
  ["quick", "a frame", "mp4", 500, to("png")],
  ["quick", "a film's thumbnail", "mp4", 500, [{ op: "thumbnail" }]],
  ["quick", "a PDF's thumbnail", "pdf", 50, [{ op: "thumbnail" }]],
  ["quick", "a voice note", "ogg", 0.5, to("mp3")],
  ["long", "a podcast", "mp3", 60, to("opus")],
  ["quick", "a photo", "jpg", 6, to("webp")],
  ["long", "a hundred photos", "jpg", 0.1, to("webp"), { count: 100 }],
  ["quick", "a letter", "docx", 0.1, to("pdf")],
  ["quick", "a document with pictures", "docx", 2.5, to("pdf")],
  ["long", "OCR in a later step", "docx", 1, [...to("pdf"), { op: "ocr" }]],
  ["long", "OCR of one page, which may be read twice", "pdf", 0.1, [{ op: "ocr" }], { facts: { pages: 1 } }],
  ["quick", "a page", "html", 0.1, to("pdf")],
  ["long", "a page that is waited for", "txt", 0.001, [{ op: "browse", wait_seconds: 10 }]],
])("%s: %s", (expected, _, ...job) => {
  expect(workClassOf(estimate(...job))).toBe(expected);
});

test("every route has an estimate that can be stored, whatever a file says of itself", () => {
  const facts = { width: 0, height: -1, pages: 1e300, duration_seconds: -5 };
  for (const { source, plan } of ROUTES) {
    const { mime } = FORMATS[source];
    const steps = [new Map([[mime, plan]])];
    expect(estimateMs(steps, [{ mime, sizeBytes: 1000, facts: null }])).toBeWithin(1, 10_000);
    const odd = estimateMs(steps, [{ mime, sizeBytes: 1000, facts }]);
    expect(Number.isInteger(odd) && odd >= 0 && odd <= DAY_MS).toBe(true);
  }
});
