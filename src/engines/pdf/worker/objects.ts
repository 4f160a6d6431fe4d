/**
 * A PDF's objects as qpdf's JSON has them: "/Name", "1 0 R", "u:text" and "b:hex" are all strings.
 * So are numbers here, as "#1.50", because PDF's and JSON's spellings of them differ.
 */
export type Value = string | boolean | null | Value[] | Dict;
export type Dict = { [key: string]: Value };

type Entry = { value?: Value; stream?: { dict: Dict; data?: string; datafile?: string } };

export type Objects = {
  /** References to the pages, in order. */
  pages: string[];
  trailer: Dict;
  catalog: Dict;
  /** Follows a reference. A stream gives its dictionary. */
  resolve(value: Value | undefined): Value | undefined;
  dict(value: Value | undefined): Dict | undefined;
  list(value: Value | undefined): Value[];
  isStream(value: Value | undefined): boolean;
  /** The data of a stream that was given to `add` or `replace` along with its dictionary. */
  inlineData(reference: string): Buffer | undefined;
  /** Visits every dictionary, nested ones too. */
  eachDict(visit: (dict: Dict) => void): void;
  replace(reference: string, entry: Entry): void;
  /** Adds an object, and returns a reference to it. */
  add(entry: Entry): string;
  hasChanges(): boolean;
  /** What has changed since reading, for --update-from-json. */
  changes(): Buffer;
};

export const isReference = (value: Value | undefined): value is string =>
  typeof value === "string" && /^\d+ \d+ R$/.test(value);

const isDict = (value: Value | undefined): value is Dict =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\d]+/g;

function asJsonNumber(text: string): string {
  const [, sign, whole, fraction] = /^([-+]?)0*(\d*)\.?(\d*)/.exec(text) ?? [];
  return `${sign === "-" ? "-" : ""}${whole || "0"}${fraction ? `.${fraction}` : ""}`;
}

function walk(value: Value | undefined, visit: (dict: Dict) => void): void {
  if (isDict(value)) visit(value);
  if (typeof value === "object" && value !== null) for (const item of Object.values(value)) walk(item, visit);
}

/**
 * qpdf unpacks an object stream only when it first needs one of its objects, and then undoes any change to the others.
 * Calling an object a stream makes qpdf read it at once. The leading zero keeps this key apart from that of the change.
 */
const readFirst = (key: string): [string, Entry] => [key.replace(":", ":0"), { stream: { dict: {}, data: "" } }];

/** Latin-1 carries every byte there and back, and names need not be UTF-8. */
export function readObjects(json: Buffer): Objects {
  const text = json.toString("latin1").replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `"#${token}"`));
  const parsed = JSON.parse(text) as { pages: { object: string }[]; qpdf: [Dict, Record<string, Entry>] };
  const [header, entries] = parsed.qpdf;
  const original = new Map(Object.entries(entries).map(([key, entry]) => [key, Bun.hash(JSON.stringify(entry))]));

  const content = (entry: Entry | undefined): Value | undefined => entry?.stream?.dict ?? entry?.value;
  const resolve: Objects["resolve"] = (value) => (isReference(value) ? content(entries[`obj:${value}`]) : value);
  const dict: Objects["dict"] = (value) => [resolve(value)].find(isDict);
  const trailer = dict(entries.trailer?.value) ?? {};
  let lastId = Number(String(header.maxobjectid).slice(1));
  const changedEntries = (): [string, Entry][] =>
    Object.entries(entries).filter(([key, entry]) => original.get(key) !== Bun.hash(JSON.stringify(entry)));
  return {
    pages: parsed.pages.map((page) => page.object),
    trailer,
    catalog: dict(trailer["/Root"]) ?? {},
    resolve,
    dict,
    list(value) {
      const found = resolve(value);
      return Array.isArray(found) ? found : [];
    },
    isStream: (value) => isReference(value) && entries[`obj:${value}`]?.stream !== undefined,
    inlineData(reference) {
      const data = entries[`obj:${reference}`]?.stream?.data;
      return data === undefined ? undefined : Buffer.from(data, "base64");
    },
    eachDict(visit) {
      for (const entry of Object.values(entries)) walk(content(entry), visit);
    },
    replace(reference, entry) {
      entries[`obj:${reference}`] = entry;
    },
    add(entry) {
      const reference = `${++lastId} 0 R`;
      entries[`obj:${reference}`] = entry;
      return reference;
    },
    hasChanges: () => changedEntries().length > 0,
    changes() {
      const changed = changedEntries().flatMap(([key, entry]) =>
        original.has(key) && key !== "trailer" && !entry.stream ? [readFirst(key), [key, entry]] : [[key, entry]],
      );
      const update = JSON.stringify({ qpdf: [header, Object.fromEntries(changed)] });
      const restore = (token: string): string => (token.startsWith('"#') ? asJsonNumber(token.slice(2, -1)) : token);
      return Buffer.from(update.replace(STRING_OR_NUMBER, restore), "latin1");
    },
  };
}
