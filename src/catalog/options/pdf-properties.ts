import { option } from "./spec";

const LONGEST_PROPERTY = 4000;

/** XML, in which a PDF holds its properties, cannot carry these. */
const UNWRITABLE = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/u;

function property<const Key extends string>(key: Key, label: string, help: string) {
  const check = (value: string): string | undefined =>
    value.length <= LONGEST_PROPERTY && !UNWRITABLE.test(value)
      ? undefined
      : `one line of at most ${LONGEST_PROPERTY} characters`;
  return option({ key, label, group: "Properties", help: `${help} An empty value removes it.`, type: "string", check });
}

export const TITLE = property("title", "Title", "The document's title.");
export const AUTHOR = property("author", "Author", "Who wrote the document.");
export const SUBJECT = property("subject", "Subject", "What the document is about.");
export const KEYWORDS = property("keywords", "Keywords", "Words to find the document by, with commas between them.");

export const LANGUAGE = option({
  key: "language",
  label: "Language",
  group: "Properties",
  help: "The language that screen readers speak, such as de or en-GB. An empty value removes it.",
  type: "string",
  check: (value) => (/^([a-z]{2,3}(-[a-z\d]{1,8}){0,6})?$/i.test(value) ? undefined : "a language tag, such as en-GB"),
});

/** A comma in a name is written twice. */
function splitNames(value: string): string[] {
  const names = (value.match(/(?:[^,]|,,)+/g) ?? []).map((name) => name.replaceAll(",,", ",").trim());
  return [...new Set(names.filter((name) => name !== ""))];
}

export const ATTACHED_FILES = option({
  key: "files",
  label: "Files",
  group: "Attachments",
  help: "The names of the job's assets to attach, with commas between them. Write a comma in a name twice.",
  type: "string",
  required: true,
  check: (value) => (splitNames(value).length > 0 ? undefined : "the name of at least one asset"),
  assetNames: splitNames,
});

export const RELATIONSHIP = option({
  key: "relationship",
  label: "Relationship",
  group: "Attachments",
  help: "What the files are to the document, which PDF/A-3 records.",
  type: "enum",
  values: ["unspecified", "source", "data", "alternative", "supplement"],
  default: "unspecified",
});

export const PDFA_LEVEL = option({
  key: "level",
  label: "Level",
  group: "Output",
  help: "1b allows no transparency or layers. Only 3b holds attachments.",
  type: "enum",
  values: ["1b", "2b", "3b"],
  default: "2b",
});

/** Only a plan sets this. */
export const IF_POSSIBLE = option({
  key: "if_possible",
  label: "Only if possible",
  group: "Output",
  help: "A file that cannot be made PDF/A stays an ordinary PDF, with a warning.",
  type: "boolean",
});
