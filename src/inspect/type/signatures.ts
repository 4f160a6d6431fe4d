import { FORMAT_IDS, FORMATS, type Format, type FormatId, type Signature } from "../../catalog/formats";

type Method = Signature["by"];

/** The formats whose signatures use one of these methods, in the catalog's order. */
export function formatsSignedBy(...methods: Method[]): FormatId[] {
  return FORMAT_IDS.filter((id) => methods.includes(FORMATS[id].signature.by));
}

/** The first format whose signature uses this method and fits. */
export function findFormat<By extends Method>(
  method: By,
  fits: (signature: Extract<Signature, { by: By }>, format: Format) => boolean,
): FormatId | undefined {
  return FORMAT_IDS.find((id) => {
    const format = FORMATS[id];
    return format.signature.by === method && fits(format.signature as Extract<Signature, { by: By }>, format);
  });
}

/** Whether the bytes at `offset` spell `mark`, which has one character for each byte. */
export function hasMark(bytes: Buffer, mark: string, offset = 0): boolean {
  return bytes.toString("latin1", offset, offset + mark.length) === mark;
}

export function startsWithAny(bytes: Buffer, marks: readonly string[]): boolean {
  return marks.some((mark) => hasMark(bytes, mark));
}
