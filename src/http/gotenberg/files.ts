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

/** Pads each number to more digits than a name can have, so that 2 comes before 10. */
function sortKey(name: string): string {
  const group = /^\d/.test(name) ? "0" : "1";
  return group + name.replace(/\d+/g, (digits) => digits.padStart(256, "0"));
}

/** Alphanumeric order: names that start with a number come first, and numbers are compared by their values. */
export function compareNames(first: string, second: string): number {
  const [a, b] = [sortKey(first), sortKey(second)];
  return Number(a > b) - Number(a < b);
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
