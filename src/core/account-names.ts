export const MAX_NAME_LENGTH = 64;

export function isAccountName(text: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+-]*$/u.test(text) && [...text].length <= MAX_NAME_LENGTH;
}

/** The same for all spellings of a name, whatever their case and however their accents are encoded. */
export function foldName(name: string): string {
  // Lower case alone would keep "ß" from "SS", and upper case alone would keep it from "ẞ".
  return name.normalize("NFKC").toLowerCase().toUpperCase().normalize("NFKC");
}

export function namesakes<Named extends { name: string }>(accounts: Named[], name: string): Named[] {
  const folded = foldName(name);
  return accounts.filter((account) => foldName(account.name) === folded);
}

/** Earlier releases let "bob" and "Bob" both exist. Each of such a pair answers only to its exact name. */
export function findByName<Named extends { name: string }>(accounts: Named[], name: string): Named | undefined {
  const found = namesakes(accounts, name);
  return found.length === 1 ? found[0] : found.find((account) => account.name === name);
}
