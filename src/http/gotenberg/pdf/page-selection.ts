import { readText, refuse } from "../fields";
import { type Form, type FromField, from } from "../route";

// Gotenberg hands a choice of pages to pdfcpu, so its fields have that program's syntax.

/** A page's number, `l` for the last page, or `l-2` for the second one before that. */
const PAGE = String.raw`(\d{1,7}|l(?:-\d{1,6})?)`;
const SPAN = new RegExp(`^([!n]?)(?:${PAGE}|${PAGE}?-${PAGE}?)$`);

function pageOf(text: string): string {
  return text.startsWith("l") ? `r${Number(text.slice(2)) + 1}` : text;
}

function termOf(expression: string): string | undefined {
  const [, not, only, first, last] = SPAN.exec(expression) ?? [];
  if (!(only ?? first ?? last)) return undefined;
  const pages = only ? pageOf(only) : `${pageOf(first ?? "1")}-${pageOf(last ?? "")}`;
  return not ? `!${pages}` : pages;
}

const isParity = (expression: string): boolean => expression === "odd" || expression === "even";

/** Reads a choice such as `-3,5,7-` or `odd,n1,nl`, and gives it as the option `page_filter`. */
export function readPageFilter(form: Pick<Form, "fields">, field: string): FromField {
  const text = readText(form, field);
  if (text === undefined) return from(field, undefined);
  const expressions = text.split(",").map((expression) => expression.trim());
  const spans = expressions
    .filter((expression) => !isParity(expression))
    .map((expression) => termOf(expression) ?? refuse(field, "must name pages, such as 1-3,5,7- or odd,!1,l"));
  // In pdfcpu, odd and even never bring back a page that was excluded, so they go first.
  return from(field, [...expressions.filter(isParity), ...spans].join(","));
}
