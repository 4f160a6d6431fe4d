const utf16 = (text: string): Buffer => Buffer.from(text, "utf16le");

// The names of streams and zip entries, which stay readable however the content is packed.
const MACROS = [utf16("_VBA_PROJECT\0"), Buffer.from("/vbaProject.bin"), Buffer.from("/script-lb.xml")];
const LOCKED_SLIDES = [utf16("EncryptedSummary"), Buffer.from("14000000dfc4d1f3", "hex")];
const OVERLAP = 64;

async function holdsAny(path: string, marks: Buffer[]): Promise<boolean> {
  let window = Buffer.alloc(0);
  for await (const chunk of Bun.file(path).stream()) {
    window = Buffer.concat([window.subarray(-OVERLAP), chunk]);
    if (marks.some((mark) => window.includes(mark))) return true;
  }
  return false;
}

export const hasMacros = (path: string): Promise<boolean> => holdsAny(path, MACROS);

export const isLockedPpt = (path: string): Promise<boolean> => holdsAny(path, LOCKED_SLIDES);

/** How many times a mark occurs in a file. */
export async function countMark(path: string, mark: string): Promise<number> {
  let count = 0;
  let window = Buffer.alloc(0);
  for await (const chunk of Bun.file(path).stream()) {
    window = Buffer.concat([window.subarray(1 - mark.length), chunk]);
    for (let at = window.indexOf(mark); at >= 0; at = window.indexOf(mark, at + 1)) count++;
  }
  return count;
}
