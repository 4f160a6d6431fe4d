import { quoted } from "../core/spelling";
import { isJsonObject } from "./options/json";
import { readDate } from "./pdf-dates";

// A PDF's properties go by the names that ExifTool gives them, which are the ones that most people know.

export type KnownProperty = {
  /** Its key in the information dictionary. */
  info?: string;
  xmp: `${"dc" | "pdf" | "pdfx" | "xmp" | "xmpMM" | "xmpRights"}:${string}`;
  /** Default: text. A list holds one text, and a set any number. */
  form?: "translations" | "list" | "set" | "date" | "boolean" | "trapped" | "language";
  /** A further place in the XMP, from which ExifTool reads it back under the same name. */
  echo?: `pdf:${string}`;
};

const CREATED = { info: "/CreationDate", xmp: "xmp:CreateDate", form: "date" } as const;
const MODIFIED = { info: "/ModDate", xmp: "xmp:ModifyDate", form: "date" } as const;
const SUBJECT = { info: "/Subject", xmp: "dc:description", form: "translations" } as const;
const CREATOR = { info: "/Creator", xmp: "xmp:CreatorTool" } as const;

/** Where two names share a place, the later one wins. */
export const KNOWN_PROPERTIES: Readonly<Record<string, KnownProperty>> = {
  Title: { info: "/Title", xmp: "dc:title", form: "translations" },
  Author: { info: "/Author", xmp: "dc:creator", form: "list" },
  Description: SUBJECT,
  Subject: SUBJECT,
  Keywords: { info: "/Keywords", xmp: "pdf:Keywords" },
  CreatorTool: CREATOR,
  Creator: CREATOR,
  Producer: { info: "/Producer", xmp: "pdf:Producer" },
  CreateDate: CREATED,
  CreationDate: { ...CREATED, echo: "pdf:CreationDate" },
  ModifyDate: MODIFIED,
  ModDate: { ...MODIFIED, echo: "pdf:ModDate" },
  MetadataDate: { xmp: "xmp:MetadataDate", form: "date" },
  Trapped: { info: "/Trapped", xmp: "pdf:Trapped", form: "trapped" },
  PDFVersion: { xmp: "pdf:PDFVersion" },
  Language: { xmp: "dc:language", form: "language" },
  Copyright: { info: "/Copyright", xmp: "dc:rights", form: "translations" },
  Rights: { xmp: "dc:rights", form: "translations" },
  Marked: { xmp: "xmpRights:Marked", form: "boolean" },
  Owner: { xmp: "xmpRights:Owner", form: "set" },
  UsageTerms: { xmp: "xmpRights:UsageTerms", form: "translations" },
  WebStatement: { xmp: "xmpRights:WebStatement" },
  Contributor: { xmp: "dc:contributor", form: "set" },
  Coverage: { xmp: "dc:coverage" },
  Identifier: { xmp: "dc:identifier" },
  Publisher: { xmp: "dc:publisher", form: "set" },
  Relation: { xmp: "dc:relation", form: "set" },
  Source: { xmp: "dc:source" },
  Type: { xmp: "dc:type", form: "set" },
  DocumentID: { xmp: "xmpMM:DocumentID" },
};

/** These describe the file, or are claims that it must earn. They are passed over, so that what was read can be written back. */
const FACTS =
  /^(SourceFile|ExifToolVersion|Directory|(Hard|Sym)Link|File(Name|Size|Type(Extension)?|Permissions|\w+Date)|MIMEType|Format|Linearized|Page(Count|Mode|Layout)|TaggedPDF|HasXFA|Encryption|UserAccess|XMPToolkit|Part|Conformance|Schemas[A-Z]\w+|GTS_PDF\w+)$/i;

const NAME = /^(?:[\w.-]+:)*([\w.-]{1,100})$/;
const MOST_PROPERTIES = 200;
export const LONGEST_PROPERTY = 4000;
export const LANGUAGE_TAG = /^[a-z]{2,3}(-[a-z\d]{1,8}){0,6}$/i;

/** XML, in which a PDF holds its properties, cannot carry these. */
export const UNWRITABLE = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/u;

/** No texts mean that the property is to be removed. */
export type GivenProperty = { name: string; known: KnownProperty | undefined; texts: string[] };

/** Takes a name in any case, and with one of ExifTool's groups before it, as in XMP-dc:Title. */
function givenProperty(key: string, value: unknown): GivenProperty {
  const bare = NAME.exec(key)?.[1] ?? "";
  const [name = bare, known] =
    Object.entries(KNOWN_PROPERTIES).find(([usual]) => usual.toLowerCase() === bare.toLowerCase()) ?? [];
  const texts = [value ?? ""].flat().map(String);
  return { name, known, texts: texts.filter((text) => text !== "") };
}

/** The properties must have passed `problemOfProperties`. They come in the order in which they are to be written. */
export function givenProperties(properties: Readonly<Record<string, unknown>>): GivenProperty[] {
  const order = Object.keys(KNOWN_PROPERTIES);
  return Object.entries(properties)
    .map(([key, value]) => givenProperty(key, value))
    .filter(({ name }) => !FACTS.test(name))
    .sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}

function problemOfValue(key: string, value: unknown): string | undefined {
  const isPlain = (item: unknown): boolean => ["string", "number", "boolean"].includes(typeof item);
  if (![value ?? ""].flat().every(isPlain)) return "text, a number, true, false or a list of these";
  const { known, texts } = givenProperty(key, value);
  const text = texts.join(", ");
  if (text.length > LONGEST_PROPERTY || UNWRITABLE.test(text)) {
    return `one line of at most ${LONGEST_PROPERTY} characters`;
  }
  if (text === "") return undefined;
  if (known?.form === "date" && !readDate(text)) return "a date, such as 2024-03-05T09:15:00+01:00";
  if (known?.form === "boolean" && !/^(true|false)$/i.test(text)) return "true or false";
  if (known?.form === "trapped" && !/^(true|false|unknown)$/i.test(text)) return "True, False or Unknown";
  const isLanguage = texts.every((each) => LANGUAGE_TAG.test(each));
  return known?.form === "language" && !isLanguage ? "a language tag, such as en-GB" : undefined;
}

/** Completes "… must be …". */
export function problemOfProperties(properties: unknown): string | undefined {
  if (!isJsonObject(properties)) return 'a JSON object, such as {"Creator": "Billing"}';
  const entries = Object.entries(properties);
  if (entries.length > MOST_PROPERTIES) return `an object of at most ${MOST_PROPERTIES} properties`;
  for (const [key, value] of entries) {
    if (!NAME.test(key))
      return `an object whose names have only letters, digits, "_", "." and "-", unlike ${quoted(key)}`;
    const problem = FACTS.test(givenProperty(key, "").name) ? undefined : problemOfValue(key, value);
    if (problem) return `an object in which ${quoted(key)} is ${problem}`;
  }
  return undefined;
}
