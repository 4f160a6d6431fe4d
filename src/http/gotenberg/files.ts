import { Refusal } from "./fields";
import type { Form, SentFile } from "./route";

/** The parts whose files a step uses. Gotenberg takes a file in any other part, whatever its name, as a document. */
const SPECIAL_PARTS = ["embeds", "watermark", "stamp", "facturxXml"];

/** In lower case and with its dot, or "" if the name has none. */
export function extensionOf(name: string): string {
  return /\.[^./]*$/.exec(name)?.[0].toLowerCase() ?? "";
}

export function stemOf(name: string): string {
  return name.replace(/\.[^./]*$/, "");
}

/** The number that a name starts with, or else the one that its stem ends with, and the rest of the name. */
function splitNumber(name: string): { number: bigint; rest: string } | undefined {
  const found = /^\d+/.exec(name) ?? /(?<!\d)\d+$/.exec(stemOf(name));
  if (!found) return undefined;
  return { number: BigInt(found[0]), rest: name.slice(0, found.index) + name.slice(found.index + found[0].length) };
}

function compare<Value>(first: Value, second: Value): number {
  return Number(first > second) - Number(first < second);
}

/** Gotenberg's alphanumeric order: numbered names first, by their numbers, and then the rest by their characters. */
export function compareNames(first: string, second: string): number {
  const [a, b] = [splitNumber(first), splitNumber(second)];
  if (a && b) return compare(a.number, b.number) || compare(a.rest, b.rest);
  return compare(!a, !b) || compare(first, second);
}

/** The files of one part, such as `embeds`, in the order sent. */
export function filesOfPart({ files }: Form, part: string): SentFile[] {
  return files.filter((file) => file.part === part);
}

/** The files outside the special parts, in alphanumeric order. With `extensions`, such as [".pdf"], only those. */
export function documents({ files }: Form, extensions?: readonly string[]): SentFile[] {
  return files
    .filter(({ part, name }) => !SPECIAL_PARTS.includes(part) && (extensions?.includes(extensionOf(name)) ?? true))
    .sort((first, second) => compareNames(first.name, second.name));
}

/** As `documents`, and refuses a form that has none. */
export function requiredDocuments(form: Form, extensions: readonly string[]): SentFile[] {
  const found = documents(form, extensions);
  if (found.length > 0) return found;
  throw new Refusal(400, `The form field 'files' needs a file whose name ends in ${extensions.join(", ")}.`);
}

/** The document with exactly this name, such as header.html. */
export function documentNamed(form: Form, name: string): SentFile | undefined {
  return documents(form).findLast((file) => file.name === name);
}

export function requiredDocumentNamed(form: Form, name: string): SentFile {
  const found = documentNamed(form, name);
  if (found) return found;
  throw new Refusal(400, `The form field 'files' needs a file named ${name}.`);
}
