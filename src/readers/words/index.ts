import { readDocx } from "./docx";
import { readHtml } from "./html";
import { readOdf } from "./odf";
import { openParts, parseTree } from "./parts";
import { readPdf } from "./pdf";
import { readPptx } from "./pptx";
import { addText, BODY, type Reading } from "./reading";
import { readRtf } from "./rtf";
import { readXlsx } from "./xlsx";

/** Pictures make up most of a large RTF or HTML file, and are quickly passed over. */
const ROOM_FOR_PICTURES = 4;

/**
 * Reads the words of a document without LibreOffice, from about `limit` bytes of each of its parts.
 * It gives nothing for a format that it does not know, and throws if the file is locked or damaged.
 */
export async function readWords(path: string, format: string, limit: number): Promise<Reading | undefined> {
  const reading: Reading = { passages: [], isPartial: false };
  const file = Bun.file(path);
  const parts = () => openParts(path, limit, reading);
  async function start(length: number, encoding: BufferEncoding = "utf8"): Promise<string> {
    reading.isPartial = file.size > length;
    return Buffer.from(await file.slice(0, length).arrayBuffer()).toString(encoding);
  }

  if (/^do[ct][xm]$/.test(format)) await readDocx(await parts(), reading);
  else if (/^p(pt|ps|ot)[xm]$/.test(format)) await readPptx(await parts(), reading);
  else if (/^xl[st][xm]$/.test(format)) await readXlsx(await parts(), reading);
  else if (/^o[dt][tsp]$/.test(format)) {
    const odf = await parts();
    await readOdf(await odf.tree("content.xml"), await odf.tree("styles.xml"), reading, odf);
  } else if (/^fod[tsp]$/.test(format)) {
    const tree = parseTree(await start(limit));
    await readOdf(tree, tree, reading);
  } else if (format === "epub") {
    const book = await parts();
    for (const name of book.names.filter((each) => /section\d+\.xhtml$/.test(each))) {
      readHtml(await book.text(name), BODY, reading);
    }
  } else if (format === "pdf") readPdf(Buffer.from(await file.arrayBuffer()), limit, reading);
  else if (format === "rtf") readRtf(await start(limit * ROOM_FOR_PICTURES, "latin1"), BODY, reading);
  else if (format === "html") readHtml(await start(limit * ROOM_FOR_PICTURES), BODY, reading);
  else if (format === "txt") addText(reading, BODY, await start(limit));
  else return undefined;
  return reading;
}
