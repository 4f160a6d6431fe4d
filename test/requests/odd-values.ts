/** Choices that a seed fixes. */
export function chance(seed) {
  let count = 0;
  const below = (limit) => Bun.hash.xxHash32(`${seed} ${count++}`) % limit;
  const pick = (list) => list[below(list.length)];
  return {
    below,
    pick,
    oneIn: (times) => below(times) === 0,
    some: (list, most) => Array.from({ length: list.length > 0 ? below(most + 1) : 0 }, () => pick(list)),
  };
}

/** JSON that is already text, because JSON.stringify could not write it. */
class Written {
  constructor(text) {
    this.text = text;
  }
}

export function toJson(value) {
  if (value instanceof Written) return value.text;
  if (Array.isArray(value)) return `[${value.map(toJson)}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  return `{${Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}:${toJson(inner)}`)}}`;
}

export const toText = (value) => (typeof value === "string" ? value : toJson(value));

export const ODD_KEYS = ["__proto__", "constructor", "toString", "valueOf", "length", "", "a/b~", "\0", "\ud800", "0"];

// None of these is an address that could be called.
export const ODD_TEXTS = [
  ...ODD_KEYS,
  ...[" ", "-1", "0", "1", "2", "1e999", "NaN", "9".repeat(30), "true", "null", "%", "%00", "%ff", "%E0%A4%A"],
  ...["{", "[", '"', "'", "\\", "../..", ".", "a\r\nb", "😀", "İß", "\u202e", "\uffff", "a,b", "1-", "1-2", "(", "*"],
  ...["http://", "http://[", "a\0bcd", "x".repeat(300), "é".repeat(5000), "00000000-0000-0000-0000-000000000000"],
];

const WRITTEN = [
  `${"[".repeat(100_000)}${"]".repeat(100_000)}`,
  `${'{"a":'.repeat(30_000)}1${"}".repeat(30_000)}`,
  `${"[".repeat(490)}${"]".repeat(490)}`,
  '{"toString":1,"valueOf":1}',
  '[{"toString":1}]',
  '{"id":{"toString":1}}',
  '{"toJSON":1,"length":1e9}',
  '{"__proto__":{"a":1},"constructor":null}',
  ...["1e999", "-1e999", "-0", "1e-320", "9007199254740993", "[null]", "[[]]", "[{}]", "{}", "[]"],
].map((text) => new Written(text));

export function oddValue(dice) {
  return dice.pick(dice.pick([ODD_TEXTS, WRITTEN, [null, true, false, 0, -1, 1, 0.5, 2 ** 31, 1e21]]));
}

/** A copy of a sound value with one odd thing in it, at any depth. */
export function spoil(dice, value) {
  if (typeof value !== "object" || value === null || value instanceof Written || dice.oneIn(8)) return oddValue(dice);
  const entries = Object.entries(value);
  if (entries.length === 0 || dice.oneIn(8)) {
    entries.push([dice.pick(ODD_KEYS), oddValue(dice)]);
  } else {
    const position = dice.below(entries.length);
    if (dice.oneIn(8)) entries.splice(position, 1);
    else entries[position][1] = spoil(dice, entries[position][1]);
  }
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}
