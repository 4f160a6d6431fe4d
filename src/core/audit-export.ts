import type { AuditEntry } from "./records";

/** Programs read the first four by their places, so a new column goes at the end. */
const ENTRY_COLUMNS = ["at", "event", "account", "details", "actor", "time_utc"];

/** The details that have a column of their own. Any other is written out in the column `other`. */
const DETAIL_COLUMNS = [
  "client",
  "account_id",
  "tier",
  "admin",
  "key_prefix",
  "label",
  "scopes",
  "job_id",
  "count",
  "file_id",
  "name",
  "threat",
  "path",
];

export const AUDIT_CSV_HEADER = `${[...ENTRY_COLUMNS, ...DETAIL_COLUMNS, "other"].join(",")}\r\n`;

/**
 * Quotes the text, and puts an apostrophe before anything that a spreadsheet would run. One that expects semicolons
 * between cells ignores these quotes, and so starts a cell after each semicolon and line break.
 */
function csvCell(text: string): string {
  const inert = text.replace(/(?<=[;\r\n])(?=[ \t"]*[=+\-@])/g, "'").replace(/^(?=[\t\r]|[ "]*[=+\-@])/, "'");
  return `"${inert.replaceAll('"', '""')}"`;
}

function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join(" ");
  return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

export function auditCsvLine({ at, event, account, actor, details }: AuditEntry): string {
  const instant = new Date(at).toISOString();
  // A spreadsheet takes this spelling for a time, and the ISO one for text.
  const timeUtc = instant.slice(0, 19).replace("T", " ");
  // Escaped so, the JSON reads the same and needs no apostrophe.
  const json = JSON.stringify(details).replaceAll(";", "\\u003b");
  const { by: _, conversion_id, ...rest } = details;
  const named: Record<string, unknown> = { job_id: conversion_id, ...rest };
  const other = Object.entries(named)
    .filter(([name]) => !DETAIL_COLUMNS.includes(name))
    .map(([name, value]) => `${name}: ${asText(value)}`);
  const ownColumns = DETAIL_COLUMNS.map((name) => asText(named[name]));
  const cells = [instant, event, account ?? "", json, actor, timeUtc, ...ownColumns, other.join(", ")];
  return `${cells.map(csvCell).join(",")}\r\n`;
}

export function auditJson({ at, event, account, actor, details }: AuditEntry): string {
  return JSON.stringify({ at: new Date(at).toISOString(), event, account, actor, ...details });
}
