// A record is indexed under terms: each run of one to three characters in its names, and each of its properties.

/** A hash of the term's text. Texts with the same hash count as one, which only adds candidates. */
export type Term = number;

const LONGEST_RUN = 3;

/** More would narrow a search little, and each costs a lookup. */
const MAX_SOUGHT_RUNS = 32;

/** What a list can be filtered by, such as a status. */
export type Properties = Record<string, string | null | undefined>;

/**
 * The form in which names are compared: without case, and the same whether accents are composed or not.
 * Stored segments hold terms in this form, so a change to it needs a migration that indexes everything again.
 */
export function foldName(name: string): string {
  // Going through capitals makes ß equal to ss. Lowering depends on the place in a word only for sigma.
  const lowered = name.toWellFormed().normalize("NFKC").toLowerCase().toUpperCase().toLowerCase();
  return lowered.replaceAll("ς", "σ").replaceAll("i\u0307", "i").normalize("NFC");
}

const EMPTY_TERM = 0x2545f491;

/** The term for a text that is one character longer. Stored segments depend on this too. */
function extended(term: Term, codePoint: number): Term {
  const mixed = Math.imul(term ^ Math.imul(codePoint, 0x85ebca6b), 0x9e3779b1);
  return (mixed ^ (mixed >>> 15)) & 0x7fffffff;
}

function codePointsOf(text: string): number[] {
  const codePoints: number[] = [];
  for (const character of text) codePoints.push(character.codePointAt(0) ?? 0);
  return codePoints;
}

function termOf(codePoints: number[]): Term {
  return codePoints.reduce(extended, EMPTY_TERM);
}

export function propertyTerm(key: string, value: string): Term {
  // It is longer than a run, so no name can give it.
  return termOf(codePointsOf(`${key}=${value}`));
}

export function propertyTerms(properties: Properties): Term[] {
  return Object.entries(properties).flatMap(([key, value]) =>
    typeof value === "string" ? propertyTerm(key, value) : [],
  );
}

export function addNameTerms(terms: Set<Term>, name: string): void {
  const codePoints = codePointsOf(foldName(name));
  for (let start = 0; start < codePoints.length; start++) {
    let run = EMPTY_TERM;
    for (let end = start; end < start + LONGEST_RUN && end < codePoints.length; end++) {
      run = extended(run, codePoints[end] ?? 0);
      terms.add(run);
    }
  }
}

/** Terms that every name with this folded text has. */
export function soughtTerms(text: string): Term[] {
  const codePoints = codePointsOf(text);
  if (codePoints.length <= LONGEST_RUN) return [termOf(codePoints)];
  const starts = codePoints.slice(LONGEST_RUN - 1).keys();
  const runs = new Set(starts.map((start) => termOf(codePoints.slice(start, start + LONGEST_RUN))));
  return [...runs].slice(0, MAX_SOUGHT_RUNS);
}
