import type { OpenDocument } from "./document";
import { enumerated, unoException } from "./uno";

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

/** Empties the document's standard and custom properties. An e-book keeps its title, which readers list it by. */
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
