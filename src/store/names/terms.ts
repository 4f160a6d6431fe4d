// A record is indexed under terms: each run of one to three characters in its names, and each of its properties.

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

export function propertyTerms(properties: Properties): string[] {
  // Each is longer than a run, so no name can give it.
  return Object.entries(properties).flatMap(([key, value]) => (typeof value === "string" ? `${key}=${value}` : []));
}

export function addNameTerms(terms: Set<string>, name: string): void {
  const characters = [...foldName(name)];
  for (let start = 0; start < characters.length; start++) {
    let run = "";
    for (let end = start; end < start + LONGEST_RUN && end < characters.length; end++) {
      run += characters[end];
      terms.add(run);
    }
  }
}

/** Terms that every name with this folded text has. */
export function soughtTerms(text: string): string[] {
  const characters = [...text];
  if (characters.length <= LONGEST_RUN) return [text];
  const starts = characters.slice(LONGEST_RUN - 1).keys();
  const runs = new Set(starts.map((start) => characters.slice(start, start + LONGEST_RUN).join("")));
  return [...runs].slice(0, MAX_SOUGHT_RUNS);
}
