import type { OpenDocument } from "./document";
import { indexed, typed, type Uno, type UnoObject } from "./uno";

// Tells whether an open document shows anything.

const FIRST_CHARACTERS = typed("short", 200);

export async function count({ uno, document }: OpenDocument, collection: string): Promise<number> {
  return uno.call<number>(await uno.get(document, collection), "getCount");
}

export async function isBlankText(open: OpenDocument): Promise<boolean> {
  const { uno, document } = open;
  const cursor = await uno.call(await uno.call(document, "getText"), "createTextCursor");
  if (await uno.call<boolean>(cursor, "goRight", FIRST_CHARACTERS, true)) return false;
  await uno.call(cursor, "gotoEnd", true);
  if ((await uno.call<string>(cursor, "getString")).trim()) return false;
  if ((await count(open, "DrawPage")) + (await count(open, "TextTables")) > 0) return false;
  const pageStyles = await uno.call(await uno.get(document, "StyleFamilies"), "getByName", "PageStyles");
  for await (const style of indexed(uno, pageStyles)) {
    for (const part of ["HeaderText", "FooterText", "HeaderTextFirst", "FooterTextFirst"]) {
      const text = await uno.get<UnoObject | null>(style, part);
      if (text && (await uno.call<string>(text, "getString")).trim()) return false;
    }
  }
  return true;
}

/** A slide's layout brings boxes for its title and its text, which print nothing until they are filled. */
async function isEmptyPlaceholder(uno: Uno, shape: UnoObject): Promise<boolean> {
  const isOfSlide = (await uno.call<string>(shape, "getShapeType")).includes(".presentation.");
  return isOfSlide && uno.get<boolean>(shape, "IsEmptyPresentationObject");
}

/** Whether anything is drawn on a page of a presentation or a drawing. */
export async function hasShapes({ uno, document }: OpenDocument): Promise<boolean> {
  for await (const page of indexed(uno, await uno.call(document, "getDrawPages"))) {
    for await (const shape of indexed(uno, page)) if (!(await isEmptyPlaceholder(uno, shape))) return true;
  }
  return false;
}
