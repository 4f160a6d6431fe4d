import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { HtmlConverter, LibreOffice, PDFEngines } from "chromiumly";
import { KNOWN_FILE, sharedClamd } from "../support/clamd";
import { book, saved, textOf } from "../support/pdf";
import { IS_THOROUGH } from "../support/thorough";
import { until } from "../support/tools";
import { file, startGotenberg } from "./rig";

/** Each makes a PDF that holds the word, so that an answer sent to the wrong client would show. */
const KINDS = [
  (word) => new HtmlConverter().convert({ html: Buffer.from(`<p>${word}</p>`) }),
  (word) => LibreOffice.convert({ files: [saved(`{\\rtf1 ${word}}`, "letter.rtf")] }),
  async (word) => PDFEngines.merge({ files: [await book(word), await book("Other")] }),
  async (word) => PDFEngines.flatten([await book(word)]),
];

const REQUESTS = IS_THOROUGH ? 50 : 16;

test(`${REQUESTS} mixed requests at once all succeed, infected ones beside them are refused, and nothing is left`, async () => {
  await using port = await startGotenberg({ clamd: await sharedClamd() });
  const words = Array.from({ length: REQUESTS }, (_, index) => `Request${index}x`);
  const page = file("index.html", "<p>Clean</p>");
  const [results, refusals] = await Promise.all([
    Promise.all(words.map((word, index) => KINDS[index % KINDS.length](word))),
    Promise.all([
      port.refusal("/forms/libreoffice/convert", { files: file("a.txt", KNOWN_FILE) }),
      port.refusal("/forms/chromium/convert/html", { files: [page, file("a.css", KNOWN_FILE)] }),
      port.refusal("/forms/chromium/convert/html", { files: page, embeds: file("a.bin", KNOWN_FILE) }),
    ]),
  ]);

  expect(results.map((bytes) => /Request\d+x/.exec(textOf(saved(bytes)))?.[0])).toEqual(words);
  for (const refusal of refusals) expect(refusal).toMatch(/^400 The form field '\w+': ".+": The scan found Test.Hash/);
  expect(port.service.objects()).toEqual([]);
  const scratch = join(port.service.dataDir, "scratch");
  await until(() => !readdirSync(scratch).some((name) => /^(form|job)/.test(name)), "the scratch folders to go");
});
