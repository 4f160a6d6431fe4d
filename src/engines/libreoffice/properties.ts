import { baseName } from "../../catalog/file-names";
import type { OpenDocument } from "./document";
import { enumerated, indexed, type UnoObject, unoException } from "./uno";

const TEXTS = ["Title", "Subject", "Description", "TemplateName", "TemplateURL", "AutoloadURL"];
const SHOWS_PROPERTY = /\.textfield\.(docinfo\.|Author$|ExtendedUser$)/i;

/** Fields follow the properties that they show, so they are frozen before those go. */
async function freezeFields({ uno, document }: OpenDocument): Promise<void> {
  for await (const field of enumerated(uno, await uno.call(document, "getTextFields"))) {
    const services = await uno.call<string[]>(field, "getSupportedServiceNames");
    if (!services.some((service) => SHOWS_PROPERTY.test(service))) continue;
    const shown = await uno.call<string>(field, "getPresentation", false);
    try {
      await uno.set(field, "IsFixed", true);
      await uno.set(field, "CurrentPresentation", shown);
    } catch (error) {
      if (!unoException(error)) throw error;
    }
  }
}

/** Empties the document's standard and custom properties. An e-book and PDF/UA need the title. */
export async function clearProperties(open: OpenDocument, keepTitle = false): Promise<void> {
  const { uno, document } = open;
  if (open.kind === "text") await freezeFields(open);
  const standard = await uno.call(document, "getDocumentProperties");
  await uno.call(standard, "resetUserData", "");
  for (const name of TEXTS) if (!keepTitle || name !== "Title") await uno.set(standard, name, "");
  await uno.set(standard, "Keywords", []);
  const custom = await uno.call(standard, "getUserDefinedProperties");
  for (const { Name } of await uno.call<{ Name: string }[]>(custom, "getPropertyValues")) {
    await uno.call(custom, "removeProperty", Name);
  }
}

/** Gives a document that has no title the name of its file. */
export async function requireTitle(open: OpenDocument, fileName: string): Promise<void> {
  const { uno, document } = open;
  const standard = await uno.call(document, "getDocumentProperties");
  if ((await uno.get<string>(standard, "Title")).trim()) return;
  if (open.kind === "text") await freezeFields(open);
  const name = baseName(fileName)
    .toWellFormed()
    .replace(/\p{Cc}/gu, " ");
  await uno.set(standard, "Title", name.replace(/(?<=.)\.[^.]*$/, "").trim() || "Document");
}

/** A PDF names a sheet's comment after its cell, so those are not listed. */
async function* commentsOf({ uno, document, kind }: OpenDocument): AsyncGenerator<UnoObject> {
  if (kind === "text") {
    for await (const field of enumerated(uno, await uno.call(document, "getTextFields"))) {
      if (await uno.call<boolean>(field, "supportsService", "com.sun.star.text.textfield.Annotation")) yield field;
    }
  } else if (kind === "slides" || kind === "drawing") {
    for await (const slide of indexed(uno, await uno.call(document, "getDrawPages"))) {
      const comments = await uno.call(slide, "createAnnotationEnumeration");
      while (await uno.call<boolean>(comments, "hasMoreElements")) yield await uno.call(comments, "nextElement");
    }
  }
}

/** The authors become "Author 1", "Author 2" and so on, as they do in an editable result. */
export async function hideCommentAuthors(open: OpenDocument): Promise<void> {
  const { uno } = open;
  const numbers = new Map<string, number>();
  for await (const comment of commentsOf(open)) {
    const author = await uno.get<string>(comment, "Author");
    if (!numbers.has(author)) numbers.set(author, numbers.size + 1);
    await uno.set(comment, "Author", `Author ${numbers.get(author)}`);
    await uno.set(comment, "Initials", "");
  }
}
