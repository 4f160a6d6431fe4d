import { ConvertdError } from "../../../core/errors";
import { readMarkup, readMhtml } from "../../../readers/page";
import { isWholeXml } from "../../../readers/xml";
import type { WorkerJob } from "../../../system/own-workers";

// The formats that programs export under the name of a Word or Excel file.

type Settings = { encoding?: string };

/** The page starts with a byte order mark, which outranks both its own charset and the request's in the next stage. */
export async function unpackMhtml(
  job: WorkerJob,
  { encoding, for_browser }: Settings & { for_browser?: boolean },
): Promise<void> {
  await Bun.write(job.output, `\ufeff${await readMhtml(job, encoding, for_browser)}`);
}

/** The width of the text on a page with usual margins, in twentieths of a point. */
const TEXT_WIDTH = 9000;

/** LibreOffice reads a cell of the type Boolean as empty. */
function withBooleansAsText(xml: string): string {
  return xml.replace(/(Type=["'])Boolean(["']\s*>)\s*([01])\s*</g, (_, before, after, value) => {
    return `${before}String${after}${value === "1" ? "TRUE" : "FALSE"}<`;
  });
}

/** Word needs no list of a table's columns, but without one LibreOffice shows only the first. */
function withTableGrids(xml: string): string {
  const [beforeTables = "", ...tables] = xml.split(/(?=<w:tbl[\s>])/);
  const mended = tables.map((table) => {
    const [start = "", ...rows] = (table.split("</w:tbl>", 1)[0] ?? "").split(/(?=<w:tr[\s>])/);
    if (start.includes("<w:gridCol")) return table;
    const columns = rows.reduce((most, row) => Math.max(most, row.match(/<w:tc[\s>]/g)?.length ?? 0), 1);
    const column = `<w:gridCol w:w="${Math.ceil(TEXT_WIDTH / columns)}"/>`;
    return `${start}<w:tblGrid>${column.repeat(columns)}</w:tblGrid>${table.slice(start.length)}`;
  });
  return beforeTables + mended.join("");
}

/** LibreOffice shows the text that Word's XML marks as hidden. */
function withoutHiddenText(xml: string): string {
  if (!xml.includes("<w:vanish")) return xml;
  const runs = xml.split(/(?=<w:r[\s>])/).map((piece) => {
    const [run = ""] = piece.split(/<\/w:r>|<w:p[\s>]/, 1);
    if (!/^<w:r[\s>]/.test(run) || !/<w:vanish(?:\s+w:val=["']on["'])?\s*\/>/.test(run)) return piece;
    return run.replace(/<w:t(?:\s[^<>]*)?>[^<]*<\/w:t>/g, "") + piece.slice(run.length);
  });
  return runs.join("");
}

/** LibreOffice refuses white space before the declaration, and reads a cut-off workbook as if it were whole. */
export async function prepareOfficeXml(job: WorkerJob, { encoding }: Settings): Promise<void> {
  const content = (await readMarkup(job.input, encoding)).trim().replace(/^<\?xml\s[^>]*>/, "");
  const mended = withoutHiddenText(withTableGrids(withBooleansAsText(content)));
  const xml = Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>${mended}`);
  if (!(await isWholeXml([xml]))) throw new ConvertdError("corrupt_input", "This file's XML is damaged or cut off.");
  await Bun.write(job.output, xml);
}
