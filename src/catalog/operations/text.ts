import { ALLOW_BLANK } from "../options/office";
import { ENCODING, FROM_WORKBOOK } from "../options/text";
import { FOR_BROWSER, REPLACES_BROWSER } from "../options/web";
import { operation } from "./operation";

const BUILT_IN = { family: "document", needs: () => [] } as const;

/** Rewrites plain text as UTF-8 with LF line ends and no control codes. */
export const PREPARE_PLAIN_TEXT = operation({
  ...BUILT_IN,
  id: "text.prepare_plain",
  options: [ENCODING, ALLOW_BLANK],
  produces: () => "txt",
});

/** Rewrites HTML as a UTF-8 page that fits on paper and refers to no other file. */
export const PREPARE_PAGE = operation({
  ...BUILT_IN,
  id: "text.prepare_page",
  options: [ENCODING, REPLACES_BROWSER, ALLOW_BLANK],
  produces: () => "html",
});

/** Rewrites MHTML as one UTF-8 page that holds its pictures and style sheets. */
export const UNPACK_MHTML = operation({
  ...BUILT_IN,
  id: "text.unpack_mhtml",
  options: [ENCODING, FOR_BROWSER],
  produces: () => "html",
});

/** Joins an EPUB's chapters into one UTF-8 page that holds its pictures and style sheets. */
export const UNPACK_EPUB = operation({
  ...BUILT_IN,
  id: "text.unpack_epub",
  options: [ENCODING],
  produces: () => "html",
});

/** Checks the XML of Word or Excel 2003, and rewrites it as UTF-8 that starts with its declaration. */
export const PREPARE_OFFICE_XML = operation({
  ...BUILT_IN,
  id: "text.prepare_office_xml",
  options: [ENCODING],
  produces: (input) => (input === "wordml" ? "wordml" : "spreadsheetml"),
});

/** Takes a page followed by its pictures, and gives one page that holds them and runs no script. */
export const EMBED_PAGE = operation({
  ...BUILT_IN,
  id: "text.embed_page",
  options: [FROM_WORKBOOK],
  gathers: true,
  produces: () => "html",
});

export const TEXT_OPERATIONS = [
  PREPARE_PLAIN_TEXT,
  PREPARE_PAGE,
  UNPACK_MHTML,
  UNPACK_EPUB,
  PREPARE_OFFICE_XML,
  EMBED_PAGE,
] as const;
