import type { DateOrder } from "../../../../catalog/options/sheets";
import type { Cell } from "../cells";
import { type DecimalMark, majority, provenMark } from "../numbers";
import { readDate, readTime, timeOfDay } from "./dates";
import { type Look, lookOf, numberIn, plainSigns } from "./written";

/** What the whole table settles for a column that gives no clue itself. */
export type Conventions = { delimiter: string; mark: DecimalMark | undefined; dateOrder: DateOrder | undefined };

/** Headings of digits that nobody calculates with. */
const CODE_HEADING =
  /(?:^| )(?:zip|zipcode|plz|post(?:al)? ?code|(?:tele)?phone|tel|fax|ean|upc|gtin|isbn|imei|sku|barcode|ssn|version)(?: (?:code|number|no|\d+))?$/;
const ID_HEADING = /(?:^| )(?:id|no|nr|number|code|account|ref|reference)$/;
/** Under such a heading, this many digits are an id even though a number could hold them. */
const LONG_ID = /^\d{10,}$/;
const WHOLE_NUMBER = /^\d+$/;

const wordsOf = (heading: string): string =>
  heading
    .replace(/(?<=[a-z])(?=[A-Z])|[^\p{L}\d]+/gu, " ")
    .trim()
    .toLowerCase();

/** The one order that some dates prove and none contradicts. */
export const orderOf = (proven: ReadonlySet<DateOrder>): DateOrder | undefined =>
  proven.size === 1 ? [...proven][0] : undefined;

/** Sees all of a column's cells first, and then spells each as JSON, so that like cells get one type. */
export class Column {
  isEmpty = true;
  /** Above 0 for a decimal point, and below for a comma. */
  markVotes = 0;
  readonly provenOrders = new Set<DateOrder>();
  /** A date that was left as it was written, because either of its numbers could be the month. */
  ambiguousDate: string | undefined;

  private readonly looks: Record<Look, number> = {
    number: 0,
    code: 0,
    boolean: 0,
    date: 0,
    time: 0,
    missing: 0,
    text: 0,
  };
  private readonly words: string;
  private readonly hasCodeHeading: boolean;
  private hasLongId = false;
  private hasPaddedNumber = false;
  private hasTimeOnDate = false;
  private hasDuration = false;

  constructor(heading: string) {
    this.words = wordsOf(heading);
    this.hasCodeHeading = CODE_HEADING.test(this.words);
  }

  see({ type, value, padded }: Cell): void {
    this.isEmpty = false;
    // A workbook's text is looked at too, because dates are often typed into it.
    if (type === "written" || type === "text") this.seeWritten(value.trim());
    else if (type === "date") this.seeWritten(value);
    else if (type === "time") this.hasDuration ||= !timeOfDay(value);
    else if (padded) this.hasPaddedNumber = true;
  }

  private seeWritten(text: string): void {
    const look = lookOf(text);
    this.looks[look]++;
    if (look === "number") {
      const mark = provenMark(plainSigns(text));
      if (mark) this.markVotes += mark === "." ? 1 : -1;
      this.hasLongId ||= LONG_ID.test(text) && ID_HEADING.test(this.words);
    }
    const date = look === "date" ? readDate(text) : undefined;
    if (date && !(date.dmy && date.mdy)) this.provenOrders.add(date.dmy ? "dmy" : "mdy");
    if (date?.time) this.hasTimeOnDate = true;
  }

  json(cell: Cell, conventions: Conventions): string {
    const { type, value } = cell;
    if (type === "written") return this.writtenJson(value.trim(), conventions) ?? JSON.stringify(value.trim());
    if (type === "text") return JSON.stringify(this.isoDate(value.trim(), conventions) ?? value);
    if (type === "number") return this.numberJson(cell);
    if (type === "boolean") return String(value === "true");
    if (type === "date") return JSON.stringify(this.withTime(value));
    return JSON.stringify(type === "time" && !this.hasDuration ? timeOfDay(value) : value);
  }

  private numberJson({ value, padded }: Cell): string {
    const isCode = this.hasPaddedNumber && WHOLE_NUMBER.test(value);
    if (padded || isCode || !Number.isFinite(Number(value))) return JSON.stringify(padded ?? value);
    return String(Number(value));
  }

  private withTime(date: string): string {
    return this.hasTimeOnDate && !date.includes("T") ? `${date}T00:00:00` : date;
  }

  /** Undefined for a cell that stays text. */
  private writtenJson(text: string, conventions: Conventions): string | undefined {
    const { number, code, boolean, time, text: words } = this.looks;
    const iso = this.isoDate(text, conventions);
    if (iso) return JSON.stringify(iso);
    if (time > 0 && words === 0 && readTime(text)) return JSON.stringify(readTime(text));
    if (boolean > 0 && words === 0 && lookOf(text) === "boolean") return text.toLowerCase();
    if (number === 0 || number < words || code > 0 || this.hasLongId || this.hasCodeHeading) return undefined;
    return numberIn(text, majority(this.markVotes) ?? conventions.mark, conventions.delimiter);
  }

  private isoDate(text: string, conventions: Conventions): string | undefined {
    const holdsDates = this.looks.date > 0 && this.looks.date >= this.looks.text;
    const date = holdsDates ? readDate(text) : undefined;
    if (!date) return undefined;
    const isAmbiguous = date.dmy && date.mdy && date.dmy !== date.mdy;
    const order = this.provenOrders.size > 0 ? orderOf(this.provenOrders) : conventions.dateOrder;
    const day = isAmbiguous ? order && date[order] : (date.dmy ?? date.mdy);
    if (!day) this.ambiguousDate ??= text;
    return day && this.withTime(day + date.time);
  }
}
