import { LANGUAGE_TAG, LONGEST_PROPERTY, problemOfProperties, UNWRITABLE } from "../pdf-metadata";
import { isJsonObject, jsonValue } from "./json";
import { option } from "./spec";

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
  check: (value) => (value === "" || LANGUAGE_TAG.test(value) ? undefined : "a language tag, such as en-GB"),
});

export const PROPERTIES = option({
  key: "properties",
  label: "Further properties",
  group: "Properties",
  help: "A JSON object of properties, such as Creator, CreateDate, Copyright or your own. An empty value removes one.",
  ...jsonValue(problemOfProperties),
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

export type AttachmentDetails = { mime_type?: string; relationship?: (typeof RELATIONSHIP.values)[number] };

export const MIME_TYPE = /^[-\w+.]{1,40}\/[-\w+.]{1,85}$/;

function problemOfDetails(details: unknown): string | undefined {
  const example = 'a JSON object such as {"data.xml": {"mime_type": "text/xml", "relationship": "data"}}';
  if (!isJsonObject(details)) return example;
  for (const each of Object.values(details)) {
    if (!isJsonObject(each)) return example;
    const { mime_type = "text/xml", relationship = "data", ...others } = each;
    if (Object.keys(others).length > 0 || typeof mime_type !== "string" || !MIME_TYPE.test(mime_type)) return example;
    if (!RELATIONSHIP.values.some((value) => value === relationship)) {
      return `an object in which each relationship is one of ${RELATIONSHIP.values.join(", ")}`;
    }
  }
  return undefined;
}

export const ATTACHMENT_DETAILS = option({
  key: "details",
  label: "Details",
  group: "Attachments",
  help: "A JSON object that gives single files, by their names, a mime_type or a relationship of their own.",
  ...jsonValue(problemOfDetails),
});

export const PDFA_LEVEL = option({
  key: "level",
  label: "Level",
  group: "Output",
  help: "1b allows no transparency or layers. Only part 3 holds attachments. u adds searchable text, and a also tags.",
  type: "enum",
  values: ["1b", "2b", "2u", "2a", "3b", "3u", "3a"],
  default: "2b",
});

export const SPOKEN_LANGUAGE = option({
  ...LANGUAGE,
  help: "The language that screen readers speak, such as de or en-GB. Default: the one that the PDF states.",
});

export const STRICT = option({
  key: "strict",
  label: "Strict",
  group: "Output",
  help: "Fails on a file that cannot be made PDF/UA. Otherwise that is only tagged, with a warning.",
  type: "boolean",
});

/** Only a plan sets this. */
export const IF_POSSIBLE = option({
  key: "if_possible",
  label: "Only if possible",
  group: "Output",
  help: "A file that cannot be made PDF/A stays an ordinary PDF, with a warning.",
  type: "boolean",
});
