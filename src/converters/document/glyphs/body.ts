import type { OpenDocument } from "../office/open";

/** The bridge's answer is one line of bounded length, so a very long body is left to the PDF's own list. */
const MAX_CHARACTERS = 1_000_000;

/** The distinct characters of a text document's body. */
export async function bodyCharacters({ uno, document }: OpenDocument): Promise<string> {
  if ((await uno.get<number>(document, "CharacterCount")) > MAX_CHARACTERS) return "";
  const text = await uno.call<string>(await uno.call(document, "getText"), "getString");
  return [...new Set(text)].join("");
}
