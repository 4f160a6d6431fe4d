// PDF's values, and their spelling in a file. All text here is Latin-1, with one character for each byte.

/** Names an indirect object. */
export class Reference {
  constructor(readonly id: number) {}
}

/**
 * A name starts with "/". A string is "(" and then its bytes, with no escapes.
 * Numbers, true and false stay as the file spells them, so that no digit changes.
 */
export type Value = null | string | Reference | Value[] | Dict;

/** A key whose value is undefined or null is not written. */
export type Dict = { [key: string]: Value | undefined };

/** The file departs from the standard, so qpdf has to judge it. */
export class IrregularPdf extends Error {}

export const isDict = (value: Value | undefined): value is Dict =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Reference);

export const isString = (value: Value | undefined): value is string => typeof value === "string" && value[0] === "(";

const MAX_NESTING = 200;
const SPACE_AND_COMMENTS = /[\0\t\n\f\r ]*(?:%[^\r\n]*[\0\t\n\f\r ]*)*/y;
const WORD = /\/?[^\0\t\n\f\r ()<>[\]{}/%]*/y;
const NAMES = /\/[^\0\t\n\f\r ()<>[\]{}/%]*/g;
const REST_OF_REFERENCE = /[\0\t\n\f\r ]+(\d+)[\0\t\n\f\r ]+R/y;
const NUMBER_OR_BOOLEAN = /^(?:[-+]?(?:\d+\.?\d*|\.\d+)|true|false)$/;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

const hex = (bytes: string): string => Buffer.from(bytes, "latin1").toString("hex");
const fromHex = (digits: string): string => Buffer.from(digits, "hex").toString("latin1");

/** A name has several spellings, such as /A and /#41. This picks one, so that names can be compared. */
function canonicalName(name: string): string {
  if (!/[^!"$-~]/.test(name)) return name;
  const bytes = name.slice(1).replace(/#([\da-f]{2})/gi, (_, digits: string) => fromHex(digits));
  return `/${bytes.replace(/[^!-~]|[#()<>[\]{}/%]/g, (byte) => `#${hex(byte)}`)}`;
}

export function namesIn(content: string): Set<string> {
  const names = new Set<string>();
  for (const [name] of content.matchAll(NAMES)) names.add(canonicalName(name));
  return names;
}

export function replaceNames(content: string, replacements: ReadonlyMap<string, string>): string {
  return content.replace(NAMES, (name) => replacements.get(canonicalName(name)) ?? name);
}

export const nameAsString = (name: string): string =>
  `(${name.slice(1).replace(/#([\da-f]{2})/g, (_, digits: string) => fromHex(digits))}`;

function withoutEscapes(literal: string): string {
  return literal.replace(/\\(?:([0-7]{1,3})|\r\n?|\n|(.))|\r\n?/gs, (whole, octal?: string, letter?: string) => {
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8) & 0xff);
    if (letter) return ESCAPES[letter] ?? letter;
    return whole[0] === "\\" ? "" : "\n";
  });
}

/** Reads values and keywords from a piece of a file. */
export class Parser {
  /** `generations` says which generation of an object is current. A reference to another one means null. */
  constructor(
    readonly text: string,
    public position = 0,
    private readonly generations?: (id: number) => number,
  ) {}

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text);
    if (found) this.position = pattern.lastIndex;
    return found;
  }

  /** Skips to the next token, and gives its first character. */
  private peek(): string {
    if (this.text.charCodeAt(this.position) === 0x20) this.position++;
    if (!(this.text.charCodeAt(this.position) > 0x25)) this.match(SPACE_AND_COMMENTS);
    const next = this.text[this.position];
    if (next === undefined) throw new IrregularPdf("A value is cut off.");
    return next;
  }

  word(): string {
    this.peek();
    const word = this.match(WORD)?.[0] ?? "";
    if (this.position === this.text.length) throw new IrregularPdf("A value is cut off.");
    return word;
  }

  integer(): number {
    const word = this.word();
    if (!/^\d{1,15}$/.test(word)) throw new IrregularPdf("A whole number is missing.");
    return Number(word);
  }

  value(depth = 0): Value {
    if (depth > MAX_NESTING) throw new IrregularPdf("Values are nested too deeply.");
    const next = this.peek();
    if (next === "/") return canonicalName(this.word());
    if (next === "(") return this.literalString();
    if (next === "[") return this.array(depth);
    if (next === "<") return this.text[this.position + 1] === "<" ? this.dict(depth) : this.hexString();
    const word = this.word();
    if (word === "null") return null;
    if (!NUMBER_OR_BOOLEAN.test(word)) throw new IrregularPdf("A value is missing.");
    const generation = this.match(REST_OF_REFERENCE)?.[1];
    if (generation === undefined) return word;
    const id = Number(word);
    return this.generations && this.generations(id) !== Number(generation) ? null : new Reference(id);
  }

  private array(depth: number): Value[] {
    const items: Value[] = [];
    this.position++;
    while (this.peek() !== "]") items.push(this.value(depth + 1));
    this.position++;
    return items;
  }

  private dict(depth: number): Dict {
    const dict: Dict = {};
    this.position += 2;
    while (this.peek() === "/") dict[canonicalName(this.word())] = this.value(depth + 1) ?? undefined;
    if (!this.text.startsWith(">>", this.position)) throw new IrregularPdf("A dictionary has no end.");
    this.position += 2;
    return dict;
  }

  private hexString(): string {
    const end = this.text.indexOf(">", this.position);
    if (end < 0) throw new IrregularPdf("A value is cut off.");
    const digits = this.text.slice(this.position + 1, end).replace(/[\0\s]/g, "");
    if (/[^\da-f]/i.test(digits)) throw new IrregularPdf("A string holds a wrong digit.");
    this.position = end + 1;
    return `(${fromHex(digits.length % 2 === 0 ? digits : `${digits}0`)}`;
  }

  private literalString(): string {
    const start = this.position;
    let open = 0;
    do {
      const character = this.text[this.position++];
      if (character === undefined) throw new IrregularPdf("A value is cut off.");
      if (character === "\\") this.position++;
      else if (character === "(") open++;
      else if (character === ")") open--;
    } while (open > 0);
    return withoutEscapes(this.text.slice(start, this.position - 1));
  }
}

export function spell(value: Value | undefined): string {
  if (value === null || value === undefined) return "null";
  if (typeof value === "string") {
    if (value[0] !== "(") return value;
    return `(${value.slice(1).replace(/[\\()\r]/g, (special) => (special === "\r" ? "\\r" : `\\${special}`))})`;
  }
  if (value instanceof Reference) return `${value.id} 0 R`;
  if (Array.isArray(value)) return `[${value.map(spell).join(" ")}]`;
  let entries = "";
  for (const key in value)
    if (value[key] !== undefined && value[key] !== null) entries += `${key} ${spell(value[key])}`;
  return `<<${entries}>>`;
}

const UTF16_MARK = "(\xfe\xff";
const UTF8_MARK = "(\xef\xbb\xbf";

/** A string that viewers show as this text. */
export function textString(text: string): string {
  if (/^[ -~]*$/.test(text)) return `(${text}`;
  return UTF16_MARK + Buffer.from(text, "utf16le").swap16().toString("latin1");
}

/** The text of a string, exact enough to compare names: PDF's own 8-bit encoding is read as Latin-1. */
export function textOf(string: string): string {
  if (string.startsWith(UTF8_MARK)) return Buffer.from(string.slice(UTF8_MARK.length), "latin1").toString();
  if (!string.startsWith(UTF16_MARK)) return string.slice(1);
  return new TextDecoder("utf-16be" as never).decode(Buffer.from(string.slice(UTF16_MARK.length), "latin1"));
}

/** Adds ASCII text to a string or a name, in the encoding that it has. */
export function withSuffix(string: string, suffix: string): string {
  return string + (string.startsWith(UTF16_MARK) ? suffix.replace(/./g, "\0$&") : suffix);
}
