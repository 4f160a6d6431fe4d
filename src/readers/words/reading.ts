/** "unsure" is for text that may rightly be absent or different, such as a comment or a date. */
export type Visibility = "shown" | "hidden" | "unsure";

/** Targets differ in what they can hold, so a comparison needs to know what kind of place text stands in. */
export type PlaceKind = "body" | "margin" | "margin shape" | "shape" | "diagram" | "equation" | "cell";

export type Place = {
  /** Follows "in" in a message: "the body", "slide 3". */
  where: string;
  kind: PlaceKind;
  visibility: Visibility;
  /** Set for what is in the file but on no printed page, such as a hidden slide or a cell outside the print area. */
  unprinted?: boolean;
};

export type Passage = Place & { text: string };

/** What a file says. */
export type Reading = {
  passages: Passage[];
  /** Whether a limit left some of the file unread. */
  isPartial: boolean;
  /** All slides or sheets, hidden ones included. */
  slides?: number;
  sheets?: number;
  /** The pages of a PDF, or the slides that are not hidden. */
  pages?: number;
  /** Embedded files of which the page shows only an icon. */
  attachments?: number;
  /** A workbook's charts of the kinds that came with Excel 2016, such as waterfall and treemap. */
  newerCharts?: number;
};

export const BODY: Place = { where: "the body", kind: "body", visibility: "shown" };

/** Letters in these fonts stand for pictures. */
export const SYMBOL_FONT = /symbol|dings|dingbats|marlett|mt extra/i;

export const unsure = (place: Place): Place => ({ ...place, visibility: "unsure" });

export const hidden = (place: Place): Place => ({ ...place, visibility: "hidden" });

export const isInMargin = ({ kind }: Place): boolean => kind === "margin" || kind === "margin shape";

/** A place inside another. What stands in a header or on a slide keeps that name. */
export function within(outer: Place, where: string, kind: PlaceKind): Place {
  if (isInMargin(outer)) return outer;
  return { ...outer, kind, where: outer.where === BODY.where ? where : outer.where };
}

/** Adds text to the last passage if that is in the same place, so that a word split over two runs stays one word. */
export function addText(reading: Reading, place: Place, text: string): void {
  const last = reading.passages.at(-1);
  const continues =
    last?.where === place.where &&
    last.kind === place.kind &&
    last.visibility === place.visibility &&
    last.unprinted === place.unprinted;
  if (continues) last.text += text;
  else reading.passages.push({ ...place, text });
}

export function countAttachment(reading: Reading, place: Place): void {
  if (place.visibility !== "hidden" && !place.unprinted) reading.attachments = (reading.attachments ?? 0) + 1;
}

export function endLine(reading: Reading): void {
  const last = reading.passages.at(-1);
  if (last) last.text += "\n";
}

/** Word's fields whose value rightly changes with the layout, the day or the file's name, or that are drawn. */
const CHANGING_FIELD =
  /^\s*(PAGE|NUMPAGES|SECTION|SECTIONPAGES|PAGEREF|NOTEREF|SEQ|STYLEREF|AUTONUM\w*|LISTNUM|\w*DATE|\w*TIME|FILENAME|FILESIZE|NUMWORDS|NUMCHARS|REVNUM|SYMBOL|EQ|SET|ASK)\b/i;

export const isChangingField = (code: string): boolean => CHANGING_FIELD.test(code);
