// Word stores what each field last showed. These are the rules for when LibreOffice must show that as plain text.

/** LibreOffice blanks these, or fills them from properties and counts that the author never saw. */
const MISREAD = new Set(
  "IF TITLE SUBJECT KEYWORDS COMMENTS DOCPROPERTY INFO TEMPLATE SAVEDATE PRINTDATE REVNUM EDITTIME NUMWORDS NUMCHARS MERGEREC MERGESEQ".split(
    " ",
  ),
);

/** These survive a load, and are worth keeping in a document that will be edited. A layout may still recompute them. */
const KEPT_FOR_EDITING = new Set(["MERGEFIELD", "DOCVARIABLE", "QUOTE", "="]);

const REFERENCES = new Set(["REF", "PAGEREF", "NOTEREF"]);

/** Switches that reword what a reference shows, which LibreOffice ignores. */
const REWORDING = /\\[#@t]|\\\*\s*(?!MERGEFORMAT|CHARFORMAT)\w/i;

export type FieldContext = {
  /** Whether the result is a document that will be edited. */
  editable: boolean;
  /** The document's bookmarks, in lower case. */
  bookmarks: ReadonlySet<string>;
  /** Whether a STYLEREF field here changes from page to page, and so is best left to LibreOffice. */
  followsStyle?(name: string): boolean;
};

/** A field's kind in upper case, and its first argument. */
export function parseInstruction(instruction: string): { kind: string; argument: string } {
  const [, kind = "", quoted, bare] = /^\s*(=|[^\s\\"]+)\s*(?:"([^"]*)"|([^\s\\]+))?/.exec(instruction) ?? [];
  return { kind: kind.toUpperCase(), argument: quoted ?? bare ?? "" };
}

export function needsStoredResult(instruction: string, context: FieldContext): boolean {
  const { kind, argument } = parseInstruction(instruction);
  if (REFERENCES.has(kind)) {
    return !context.bookmarks.has(argument.toLowerCase()) || (kind === "REF" && REWORDING.test(instruction));
  }
  if (kind === "STYLEREF") return !context.followsStyle?.(argument);
  return MISREAD.has(kind) || (!context.editable && KEPT_FOR_EDITING.has(kind));
}
