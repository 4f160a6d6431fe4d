import type { DateOrder } from "../../../../catalog/options/sheets";

// Reads the dates and times that are written as text, and spells them as ISO 8601 does.

/** `dmy` and `mdy` are the day under each order of day and month, if there is such a day. `time` starts with T. */
export type WrittenDate = Partial<Record<DateOrder, string>> & { time: string };

const MONTHS = "january february march april may june july august september october november december".split(" ");
const CLOCK = /^(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?:\s?([ap])\.?m\.?)?$/i;
const DAY_AND_TIME = /^(.+?)(?:(?:T|,? )(\d\d?:[\d:.]+(?:\s?[ap]\.?m\.?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})$/;
const DAY_BEFORE_NAME = /^(\d\d?)(?:st|nd|rd|th)?[-. ] ?([a-z]{3,9})[-., ] ?(\d{4})$/i;
const DAY_AFTER_NAME = /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i;
const MAX_LENGTH = 48;

const twoDigits = (number: number | string): string => String(number).padStart(2, "0");

function isoDay(year = "", month: number | string = "", day = ""): string | undefined {
  const date = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  const exists = date.getUTCFullYear() === Number(year) && date.getUTCMonth() + 1 === Number(month);
  return exists ? `${year}-${twoDigits(month)}-${twoDigits(day)}` : undefined;
}

const monthNamed = (name = ""): number => MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;

function unambiguousDay(text: string): string | undefined {
  const numbers = YEAR_FIRST.exec(text);
  if (numbers) return isoDay(numbers[1], numbers[3], numbers[4]);
  const before = DAY_BEFORE_NAME.exec(text);
  if (before) return isoDay(before[3], monthNamed(before[2]), before[1]);
  const after = DAY_AFTER_NAME.exec(text);
  return after ? isoDay(after[3], monthNamed(after[1]), after[2]) : undefined;
}

function readDay(text: string): Omit<WrittenDate, "time"> {
  const [, first, separator, second, year] = YEAR_LAST.exec(text) ?? [];
  if (!year) {
    const day = unambiguousDay(text);
    return { dmy: day, mdy: day };
  }
  const dmy = isoDay(year, second, first);
  // No country puts the month first between dots.
  return { dmy, mdy: separator === "." && dmy ? undefined : isoDay(year, first, second) };
}

function readClock(text: string): string | undefined {
  const [, written, minutes, seconds = "00", half] = CLOCK.exec(text) ?? [];
  if (!written || Number(written) > (half ? 12 : 23)) return undefined;
  const hours = half ? (Number(written) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : written;
  return `${twoDigits(hours)}:${minutes}:${seconds}`;
}

function isoZone(zone = ""): string {
  if (!/^[+-]/.test(zone)) return zone && "Z";
  return `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`;
}

export function readDate(text: string): WrittenDate | undefined {
  if (text.length > MAX_LENGTH || text.length < 8 || !/\d{4}/.test(text)) return undefined;
  const [, day = "", clock, zone] = DAY_AND_TIME.exec(text) ?? [];
  const { dmy, mdy } = readDay(day);
  const time = clock === undefined ? "" : readClock(clock);
  if ((!dmy && !mdy) || time === undefined) return undefined;
  return { dmy, mdy, time: time && `T${time}${isoZone(zone)}` };
}

/** A time of day. With neither seconds nor AM or PM, `3:10` could as well be a score, a scale or minutes. */
export function readTime(text: string): string | undefined {
  return /:.*[:m]/i.test(text.slice(0, MAX_LENGTH)) ? readClock(text) : undefined;
}

/** From a workbook's duration, such as PT09H30M00S. Undefined for one that is negative, or a day or longer. */
export function timeOfDay(duration: string): string | undefined {
  const [, hours, minutes, seconds] = /^PT([01]\d|2[0-3])H(\d\d)M([\d.]+)S$/.exec(duration) ?? [];
  return hours && `${hours}:${minutes}:${seconds}`;
}
