import { createReadStream } from "node:fs";

// This reads only the flat ODS that LibreOffice has just written, whose prefixes, quoting and entities are fixed.

const TOKEN = /<(\/?)([\w:.-]+)([^>]*)>|<[^>]*>|([^<]+)/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
/** Comments and drawings hold paragraphs of their own, and charts hold whole tables. */
const NOT_CELL_CONTENT = /^(?:draw:|dr3d:|office:annotation$|table:shapes$|table:tracked-changes$)/;

const attribute = (attributes: string, name: string): string | undefined =>
  attributes.split(` ${name}="`, 2)[1]?.split('"', 1)[0];

const count = (attributes: string, name: string): number => Number(attribute(attributes, name) ?? 1);

const unescaped = (text: string): string =>
  text.replace(/&(#?)(\w+);/g, (_, numeric: string, name: string) =>
    numeric ? String.fromCodePoint(Number(name.replace("x", "0x"))) : (ENTITIES[name] ?? ""),
  );

function cellValue(attributes: string, shown: string): string {
  if (attribute(attributes, "calcext:value-type") === "error") return shown;
  switch (attribute(attributes, "office:value-type")) {
    case "float":
    case "currency":
    case "percentage": {
      const value = attribute(attributes, "office:value") ?? shown;
      // A format such as 00000 is how a sheet keeps a postcode's zeros.
      return /^0\d+$/.test(shown) && Number(shown) === Number(value) ? shown : value;
    }
    case "date":
      return (attribute(attributes, "office:date-value") ?? shown).replace("T", " ");
    case "time":
      return (attribute(attributes, "office:time-value") ?? shown).replace(/PT(\d+)H(\d+)M([\d.]+)S/, "$1:$2:$3");
    case "boolean":
      return (attribute(attributes, "office:boolean-value") ?? shown).toUpperCase();
    default:
      return shown;
  }
}

async function* tokenBatches(path: string): AsyncGenerator<Iterable<RegExpExecArray>> {
  let held = "";
  for await (const chunk of createReadStream(path, "utf8")) {
    const end = (chunk as string).lastIndexOf(">") + 1;
    if (end > 0) yield (held + chunk.slice(0, end)).matchAll(TOKEN);
    held = end > 0 ? chunk.slice(end) : held + chunk;
  }
}

/** The values of one sheet, counted from 0, without the empty cells and rows at its ends. */
export async function* sheetRows(path: string, wanted: number): AsyncGenerator<string[]> {
  let [sheet, skipping, blankRows, blankCells, rowRepeats] = [-1, 0, 0, 0, 1];
  let row: string[] = [];
  let cell = "";
  let lines: string[] = [];
  let line: string | undefined;

  function endCell(): void {
    const [value, repeats] = [cellValue(cell, lines.join("\n")), count(cell, "table:number-columns-repeated")];
    if (value === "") blankCells += repeats;
    else {
      for (; blankCells > 0; blankCells--) row.push("");
      for (let done = 0; done < repeats; done++) row.push(value);
    }
  }

  function* endRow(): Generator<string[]> {
    if (row.length === 0) blankRows += rowRepeats;
    else {
      for (; blankRows > 0; blankRows--) yield [];
      for (let done = 0; done < rowRepeats; done++) yield row;
    }
  }

  for await (const tokens of tokenBatches(path)) {
    for (const [, slash, name = "", attributes = "", text] of tokens) {
      const [opens, closes] = [name !== "" && !slash, Boolean(slash) || attributes.endsWith("/")];
      if (skipping > 0 || NOT_CELL_CONTENT.test(name)) skipping += Number(opens) - Number(closes);
      else if (name === "table:table") {
        if (opens) sheet++;
        if (closes && sheet === wanted) return;
      } else if (sheet !== wanted) continue;
      else if (name === "table:table-row") {
        if (opens) [row, blankCells, rowRepeats] = [[], 0, count(attributes, "table:number-rows-repeated")];
        if (closes) yield* endRow();
      } else if (name === "table:table-cell" || name === "table:covered-table-cell") {
        if (opens) [cell, lines] = [attributes, []];
        if (closes) endCell();
      } else if (name === "text:p") {
        if (closes) lines.push(line ?? "");
        line = closes ? undefined : "";
      } else if (line === undefined) continue;
      else if (text) line += unescaped(text);
      else if (name === "text:s" && opens) line += " ".repeat(count(attributes, "text:c"));
      else if (name === "text:tab" && opens) line += "\t";
      else if (name === "text:line-break" && opens) line += "\n";
    }
  }
}
