import type { OpenDocument } from "../office/open";

/** The distinct characters of a text document's body. */
export async function bodyCharacters({ uno, document }: OpenDocument): Promise<string> {
  return uno.distinct(await uno.call(document, "getText"), "getString");
}
