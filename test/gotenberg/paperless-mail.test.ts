import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import { hasVerapdf, verapdf } from "../support/verapdf";
import { pagesOf, saved, sizeOf } from "./chromium-support";
import { file, sharedGotenberg } from "./rig";

// Paperless-ngx prints a mail's headers and text, then its HTML part, and merges the two. It sends no key. Its client,
// the Python package gotenberg-client, names each part of the form after its file.

const PDFA = { pdfa: "PDF/A-2b" };
const SHEET = {
  ...PDFA,
  marginTop: "0.1in",
  marginBottom: "0.1in",
  marginLeft: "0.1in",
  marginRight: "0.1in",
  paperWidth: "8.27in",
  paperHeight: "11.7in",
  scale: "1.0",
};

const parts = (...files) => Object.fromEntries(files.map((each) => [each.name, each]));

test("the three requests that Paperless-ngx sends for a mail give one PDF/A", async () => {
  const port = await sharedGotenberg();
  const print = (...files) => port.bytes("/forms/chromium/convert/html", { ...SHEET, ...parts(...files) });

  const headers = await print(
    file("index.html", '<!doctype html><link href="output.css" rel="stylesheet"><p>Größe und Preis</p>', "text/html"),
    file("output.css", 'p::before { content: "Subject " }', "text/css"),
  );
  // The HTML part is often a fragment. Each attachment comes along, named after its Content-ID and with no extension.
  const body = await print(
    file("cidpart1exampleorg", readFileSync(inputPath("quadrants.png")), "image/png"),
    file("cid", readFileSync(inputPath("report.pdf")), "application/pdf"),
    file("cidempty", ""),
    file(
      "index.html",
      'Grüße, <b>Anna</b><img src="cidpart1exampleorg"><img alt="" src="https://tracker.invalid/p.gif">',
      "text/html",
    ),
  );
  const merged = saved(
    await port.bytes("/forms/pdfengines/merge", {
      ...PDFA,
      ...parts(file("1_email_as_pdf.pdf", headers, "application/pdf"), file("2_html.pdf", body, "application/pdf")),
    }),
  );

  expect(pagesOf(merged)).toEqual(["Subject Größe und Preis", "Grüße, Anna"]);
  expect(sizeOf(merged)).toEqual([596, 843]);
  expect(tool("pdfimages", "-list", merged)).toMatch(/^ +2 +\d+ image /m);
  if (!hasVerapdf) return;
  const valid = { profile: "pdf/a-2b", failures: [] };
  expect(await verapdf([saved(headers), saved(body), merged])).toEqual([valid, valid, valid]);
}, 60_000);
