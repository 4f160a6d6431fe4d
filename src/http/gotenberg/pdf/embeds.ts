import { isJsonObject } from "../../../catalog/options/json";
import { MIME_TYPE, RELATIONSHIP } from "../../../catalog/options/pdf-properties";
import { quoted } from "../../../core/spelling";
import { readJsonObject, refuse } from "../fields";
import { filesOfPart } from "../files";
import { type Form, from, type OrderFile, type OrderStep, type Route, step } from "../route";
import { onEachPdf } from "./each-pdf";
import { invoiceOf } from "./factur-x";

/** The folder keeps an attachment apart from a page's own file of the same name. The PDF gets only the name. */
const assetName = (name: string): string => `embeds/${name}`;

function detailsOf(name: string, entry: unknown): Record<string, string | undefined> {
  const wrong = (what: string): never => refuse("embedsMetadata", `must give ${quoted(name)} ${what}`);
  if (!isJsonObject(entry)) return wrong("an object with mimeType or relationship");
  const [type, relationship] = [entry.mimeType ?? "", entry.relationship ?? ""];
  // A PDF has no place for a type's parameters, such as its charset.
  const mime = typeof type === "string" ? type.replace(/;.*/s, "").trim() : "?";
  if (mime !== "" && !MIME_TYPE.test(mime)) wrong("a mimeType such as text/xml");
  const known = RELATIONSHIP.values.find(
    (value) => typeof relationship === "string" && value === relationship.toLowerCase(),
  );
  if (relationship !== "" && !known)
    wrong("one of the relationships Source, Data, Alternative, Supplement and Unspecified");
  return { mime_type: mime || undefined, relationship: known };
}

export function embedsOf(form: Form): { steps: OrderStep[]; assets: OrderFile[] } {
  const described = Object.entries(readJsonObject(form, "embedsMetadata") ?? {});
  // Of two files with one name, Gotenberg keeps the later.
  const files = new Map(filesOfPart(form, "embeds").map((file) => [file.name, file]));
  if (files.size === 0) return { steps: [], assets: [] };
  const details = described
    .filter(([name]) => files.has(name))
    .map(([name, entry]) => [assetName(name.trimEnd()), detailsOf(name, entry ?? {})]);
  const assets = [...files.values()].map((file) => ({ file, name: assetName(file.name.trimEnd()) }));
  const options = {
    // The space ends a name's own last comma.
    files: from("embeds", assets.map(({ name }) => name.replaceAll(",", ",,")).join(" , ")),
    details: from("embedsMetadata", JSON.stringify(Object.fromEntries(details))),
  };
  return { steps: [step("attach", options, "embeds")], assets };
}

export const EMBED_ROUTE: Route = {
  path: "/forms/pdfengines/embed",
  order(form) {
    const [embeds, invoice] = [embedsOf(form), invoiceOf(form)];
    const steps = [...embeds.steps, ...invoice.steps];
    if (steps.length === 0) refuse("embeds", "needs at least one file");
    return onEachPdf(form, steps, [...embeds.assets, ...invoice.assets]);
  },
};
