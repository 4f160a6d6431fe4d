export type Cell = {
  /** Only a workbook states types. Every cell of delimited text is `written`, and its column decides. */
  type: "text" | "number" | "boolean" | "date" | "time" | "written";
  /** A workbook's number, boolean, date or time is spelled as in XML. */
  value: string;
  /** For a number whose format adds leading zeros: what the sheet shows. */
  padded?: string;
  /** For the copy of a merged cell in the area that it covers: whether this is under its first column. */
  merged?: "below" | "beside";
};

/** `number` counts from 1, as the sheet does, with its blank and hidden rows. An empty cell is null. */
export type Row = { number: number; cells: (Cell | null)[] };
