import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { readParts } from "./packages";

// LibreOffice discards the stored result of a formula that it cannot parse while it loads the file. So such formulas
// are taken out beforehand, and their cells keep only the results. All text here is Latin-1, a character for a byte.

export type Abilities = {
  /** The functions that LibreOffice knows. */
  functions: string[];
  /** Whether a formula that reads another workbook should stay one, unless the workbook is to be recalculated. */
  keepLinks: boolean;
  /** Whether a formula whose stored result is TRUE or FALSE should become that result, which would otherwise be 1 or 0. */
  keepLogicals: boolean;
};

/** A number of formulas, and the functions in them that cannot be calculated. */
export type Tally = { count: number; causes: string[] };

export type StoredResults = { replaced: Tally; withoutResult: Tally };

/** `changed` says whether the output folder holds a copy named "workbook", which is to be loaded instead. */
export type PreparedWorkbook = StoredResults & { changed: boolean };

const FORMULA_PART = /^(xl\/(?!sharedStrings|styles|calcChain)(worksheets\/)?[^/]+|content)\.xml$/;
const LINK = "a link to another workbook";
const MOST_CAUSES = 5;
const LONGEST_CAUSE = 40;

/** LibreOffice knows these, but they need a network or another program. */
const NEEDS_OUTSIDE = new Set(["WEBSERVICE", "DDE", "RTD"]);
const FUNCTION_PREFIXES = /^(?:_XLFN\.|_XLWS\.|COM\.MICROSOFT\.)+/;
const QUOTED = /"[^"]*"|'[^']*'/g;
const BRACKETED = /\[[^[\]]*\]/g;
const WORD = /([\w.\\\x80-\xff]+)(\(?)/g;
const XLSX_LINK = /(?:^|[^\w\x80-\xff\][])\[\d+\]/;
const ODS_LINK = /\['[^']*'#/;

const ASKS_FOR_RECALCULATION = /<(?:\w+:)?calcPr\b[^<>]*\b(?:fullCalcOnLoad|forceFullCalc)=["'](?:1|true)/;
const DEFINED_NAME = /<(?:\w+:)?definedName\b([^<>]*)>([^<]*)/g;
const NAMED_EXPRESSION = /<table:named-expression\b(?:"[^"<]*"|[^<>"])*>/g;
/** A formula, and the stored result that follows it. */
const XLSX_FORMULA = /<(?:\w+:)?f(\s[^<>]*?)?(?:\/>|>([^<]*)<\/(?:\w+:)?f>)(\s*<(?:\w+:)?(v|is)\b[^<>]*>([^<]*))?/g;
const ODS_CELL = /<table:(?:covered-)?table-cell\b(?:"[^"<]*"|[^<>"])*>/g;
const ODS_FORMULA_ATTRIBUTES = /\stable:(?:formula|number-matrix-(?:columns|rows)-spanned)=(?:"[^"]*"|'[^']*')/g;

function attribute(tag: string, name: string): string | undefined {
  return new RegExp(`\\s${name}=(["'])(.*?)\\1`, "s").exec(tag)?.[2];
}

const withQuotes = (xml: string): string =>
  xml.replace(/&(?:quot|#34|#x22);/g, '"').replace(/&(?:apos|#39|#x27);/g, "'");

/** The tag of the cell whose formula starts at `at`. */
const cellBefore = (sheet: string, at: number): string => sheet.slice(sheet.lastIndexOf("<", at - 1), at);

/** Takes out the formulas whose stored result is TRUE or FALSE, but for one that cells of other types share. */
function withLogicalResults(sheet: string): string {
  if (!/\st=["']b["']/.test(sheet)) return sheet;
  const isLogical = (at: number, value = ""): boolean => value !== "" && attribute(cellBefore(sheet, at), "t") === "b";
  const stillShared = new Set<string>();
  for (const { 1: tag = "", 5: value, index } of sheet.matchAll(XLSX_FORMULA)) {
    const group = attribute(tag, "si");
    if (group !== undefined && !isLogical(index, value)) stillShared.add(group);
  }
  return sheet.replace(XLSX_FORMULA, (whole, tag = "", formula = "", result = "", _kind, value = "", at = 0) => {
    const isNeeded = formula !== "" && stillShared.has(attribute(tag, "si") ?? "");
    return isLogical(at, value) && !isNeeded ? result : whole;
  });
}

const plainName = (name: string): string => name.toUpperCase().replace(FUNCTION_PREFIXES, "");

/** Goes through the formulas of one workbook, and counts those that cannot be calculated. */
class FormulaFilter {
  readonly found: StoredResults = { replaced: { count: 0, causes: [] }, withoutResult: { count: 0, causes: [] } };
  private readonly functions: Set<string>;
  /** The defined names that cannot be calculated, each with its cause. */
  private readonly names = new Map<string, string>();

  constructor(
    private readonly abilities: Abilities,
    private readonly recalculates: boolean,
  ) {
    this.functions = new Set(abilities.functions.map(plainName).filter((name) => !NEEDS_OUTSIDE.has(name)));
  }

  /** Why a formula cannot be calculated, if it cannot. */
  private obstacleIn(xml: string): string | undefined {
    const formula = withQuotes(xml);
    for (const [, word = "", bracket] of formula.replace(QUOTED, " ").replace(BRACKETED, " ").matchAll(WORD)) {
      const name = plainName(word);
      if (bracket && !this.functions.has(name)) return plainName(Buffer.from(word, "latin1").toString());
      if (!bracket && this.names.has(name)) return this.names.get(name);
    }
    if (this.abilities.keepLinks && !this.recalculates) return undefined;
    const withoutText = formula.replace(/"[^"]*"/g, "");
    return XLSX_LINK.test(withoutText) || ODS_LINK.test(withoutText) ? LINK : undefined;
  }

  /** A name may be defined by others, in any order. */
  learnNames(definitions: [name: string, formula: string][]): void {
    for (let known = -1; known < this.names.size; ) {
      known = this.names.size;
      for (const [name, formula] of definitions) {
        const cause = this.obstacleIn(formula);
        if (cause) this.names.set(plainName(name), cause);
      }
    }
  }

  /** Returns whether the formula is to be taken out. */
  private count(cause: string, hasResult: boolean): boolean {
    // The workbook holds a copy of the cells that it links to, from which LibreOffice calculates.
    if (cause === LINK && !hasResult) return false;
    const tally = hasResult ? this.found.replaced : this.found.withoutResult;
    const shown = cause.slice(0, LONGEST_CAUSE);
    tally.count++;
    if (tally.causes.length < MOST_CAUSES && !tally.causes.includes(shown)) tally.causes.push(shown);
    return hasResult;
  }

  filterXlsx(given: string): string {
    const sheet = this.abilities.keepLogicals && !this.recalculates ? withLogicalResults(given) : given;
    // Cells that share a formula name the first one, which alone spells it out.
    const shared = new Map<string | undefined, string | undefined>();
    return sheet.replace(XLSX_FORMULA, (whole, tag = "", formula = "", result = "", kind, value = "", at = 0) => {
      const group = attribute(tag, "si");
      const cause = formula ? this.obstacleIn(formula) : shared.get(group);
      if (group !== undefined) shared.set(group, cause);
      if (!cause) return whole;
      // A script that cannot calculate stores 0 or nothing, and asks for a recalculation.
      const isPlaceholder = this.recalculates && value === "0";
      const isEmpty = value === "" && (this.recalculates || attribute(cellBefore(sheet, at), "t") !== "str");
      const hasResult = kind === "is" || (kind === "v" && value !== "#NAME?" && !isPlaceholder && !isEmpty);
      return this.count(cause, hasResult) ? result : whole;
    });
  }

  filterOds(content: string): string {
    return content.replace(ODS_CELL, (cell) => {
      const cause = cell.includes("table:formula") && this.obstacleIn(attribute(cell, "table:formula") ?? "");
      if (!cause) return cell;
      const hasResult = cell.includes("office:value-type") && attribute(cell, "calcext:value-type") !== "error";
      return this.count(cause, hasResult) ? cell.replace(ODS_FORMULA_ATTRIBUTES, "") : cell;
    });
  }
}

function definedNames(workbook: string): [string, string][] {
  const inXlsx = [...workbook.matchAll(DEFINED_NAME)].map(([, tag = "", formula]) => [attribute(tag, "name"), formula]);
  const inOds = [...workbook.matchAll(NAMED_EXPRESSION)].map(([tag]) => [
    attribute(tag, "table:name"),
    attribute(tag, "table:expression"),
  ]);
  return [...inXlsx, ...inOds].map(([name = "", formula = ""]) => [name, formula]);
}

/** LibreOffice unhides the active sheet of an xlsx. A script that hides the first sheet leaves that one active. */
function withVisibleActiveSheet(workbook: string): string {
  const sheets = workbook.match(/<(?:\w+:)?sheet\s(?:"[^"<]*"|[^<>"])*>/g) ?? [];
  const visible = sheets.map((tag) => (attribute(tag, "state") ?? "visible") === "visible");
  const view = /<(?:\w+:)?workbookView\b[^<>]*>/.exec(workbook)?.[0];
  if (visible[Number(attribute(view ?? "", "activeTab") ?? 0)] || !visible.includes(true)) return workbook;
  const active = `activeTab="${visible.indexOf(true)}"`;
  if (!view) return workbook.replace(/<(\w+:)?sheets\b/, `<$1bookViews><$1workbookView ${active}/></$1bookViews>$&`);
  return workbook.replace(view, () => view.replace(/\sactiveTab=\S\d*\S/, "").replace("View", `View ${active}`));
}

async function filterWorkbook(job: WorkerJob, abilities: Abilities): Promise<PreparedWorkbook> {
  const parts = await readParts(job.input, FORMULA_PART);
  const workbook = (parts.get("xl/workbook.xml") ?? parts.get("content.xml"))?.toString("latin1") ?? "";
  const filter = new FormulaFilter(abilities, ASKS_FOR_RECALCULATION.test(workbook));
  filter.learnNames(definedNames(workbook));

  const changed = new Map<string, Buffer>();
  const activated = withVisibleActiveSheet(workbook);
  if (activated !== workbook) changed.set("xl/workbook.xml", Buffer.from(activated, "latin1"));
  for (const [name, part] of parts) {
    const isOds = name === "content.xml";
    const marks = isOds ? ["table:formula"] : ["</f>", ":f>"];
    if (!marks.some((mark) => part.includes(mark))) continue;
    const xml = part.toString("latin1");
    const filtered = isOds ? filter.filterOds(xml) : filter.filterXlsx(xml);
    if (filtered.length < xml.length) changed.set(name, Buffer.from(filtered, "latin1"));
  }
  if (changed.size > 0) {
    const all = Object.fromEntries([...(await readParts(job.input)), ...changed]);
    writeFileSync(join(job.outputFolder, "workbook"), zipSync(all, { level: 0 }));
  }
  return { ...filter.found, changed: changed.size > 0 };
}

/** Changes what LibreOffice would get wrong while loading an xlsx or ods. Null if the zip is unreadable. */
export async function prepareWorkbook(job: WorkerJob, abilities: Abilities): Promise<PreparedWorkbook | null> {
  try {
    return await filterWorkbook(job, abilities);
  } catch (error) {
    // LibreOffice judges the zip itself.
    if (error instanceof ConvertdError) return null;
    throw error;
  }
}
