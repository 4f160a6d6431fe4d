import { DAY_MS, SECOND_MS } from "../../../../core/units";
import type { Cell } from "../cells";
import { roundedAsInSheet } from "../numbers";
import type { Format } from "./formats";
import { leaveToOffice } from "./package";

// Spells a stored number as LibreOffice does. Where its versions differ, or round in their own way, it is asked.

const NUMBER = /^-?\d+(?:\.\d+)?(?:E[-+]?\d+)?$/i;
/** Outside these, LibreOffice may write an exponent. */
const PLAIN = { least: 1e-4, below: 999_999_999_999_999.5 };

const DAY_SECONDS = DAY_MS / SECOND_MS;
const DAY_ZERO = { 1900: Date.UTC(1899, 11, 30), 1904: Date.UTC(1904, 0, 1) };
/** Excel counts a 29 February 1900, so programs disagree about the days before it. */
const FIRST_AGREED_DAY = 61;
const END_OF_DATES = Date.UTC(10_000, 0, 1);
/** How far from a whole second a stored value may be, only for want of digits. */
const SLACK_SECONDS = { date: 1e-5, time: 1e-10 };
const LONGEST_DAYS = 1000;

export type DateSystem = keyof typeof DAY_ZERO;

function wholeSeconds(days: number, slack: number): number {
  const seconds = Math.round(days * DAY_SECONDS);
  return Math.abs(seconds - days * DAY_SECONDS) <= slack ? seconds : leaveToOffice("a fraction of a second");
}

function dateOf(days: number, system: DateSystem): string {
  const time = DAY_ZERO[system] + wholeSeconds(days, SLACK_SECONDS.date) * SECOND_MS;
  if (days < FIRST_AGREED_DAY || time >= END_OF_DATES) leaveToOffice("a very early or late date");
  if (time % DAY_MS === 0 && !Number.isInteger(days)) leaveToOffice("a fraction of a second");
  return new Date(time).toISOString().slice(0, Number.isInteger(days) ? 10 : 19);
}

function durationOf(days: number): string {
  if (days < 0 || days > LONGEST_DAYS) leaveToOffice("a negative or very long time");
  const seconds = wholeSeconds(days, SLACK_SECONDS.time);
  const two = (count: number): string => String(Math.floor(count)).padStart(2, "0");
  return `PT${two(seconds / 3600)}H${two((seconds / 60) % 60)}M${two(seconds % 60)}S`;
}

export function numberCell(stored: string, format: Format, system: DateSystem): Cell {
  if (!format.number || !NUMBER.test(stored)) leaveToOffice("an unusual number or format");
  const number = Number(stored);
  if (format.number === "date") return { type: "date", value: dateOf(number, system) };
  if (format.number === "time") return { type: "time", value: durationOf(number) };
  const size = Math.abs(number);
  const isPlain = size === 0 ? !stored.startsWith("-") : size >= PLAIN.least && size < PLAIN.below;
  if (!isPlain) leaveToOffice("a very large or small number");
  const value = roundedAsInSheet(String(number));
  const isPadded = format.digits !== undefined && value.length < format.digits && /^\d+$/.test(value);
  return { type: "number", value, padded: isPadded ? value.padStart(format.digits ?? 0, "0") : undefined };
}
