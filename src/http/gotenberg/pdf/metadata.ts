import { readJsonObject, readText, refuse } from "../fields";
import { requiredDocuments } from "../files";
import { type Form, from, type OrderStep, type Route, step } from "../route";
import { onEachPdf, pdfInputs } from "./each-pdf";

export function metadataSteps(form: Form): OrderStep[] {
  if (Object.keys(readJsonObject(form, "metadata") ?? {}).length === 0) return [];
  return [step("metadata", { properties: from("metadata", readText(form, "metadata")) }, "metadata")];
}

/** ExifTool writes whatever looks like a number or a boolean as one. A number that would lose digits stays text. */
function typed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(typed);
  if (typeof value !== "string") return value;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  return /^-?(0|[1-9]\d{0,14})(\.(0|\d{0,5}[1-9]))?$/.test(value) ? Number(value) : value;
}

/** As ExifTool rounds it. */
function sizeInWords(bytes: number): string {
  if (bytes < 2000) return `${bytes} bytes`;
  const [unit, size] = bytes < 2e6 ? ["kB", bytes / 1e3] : bytes < 2e9 ? ["MB", bytes / 1e6] : ["GB", bytes / 1e9];
  return `${size.toFixed(size < 10 ? 1 : 0)} ${unit}`;
}

export const READ_METADATA_ROUTE: Route = {
  path: "/forms/pdfengines/metadata/read",
  order(form) {
    const sizes = new Map(requiredDocuments(form, [".pdf"]).map(({ name, size }) => [name, size]));
    function reshape(content: unknown, name: string): unknown {
      const tags = Object.entries(content as object).map(([tag, value]) => [tag, typed(value)]);
      return { ...Object.fromEntries(tags), FileName: name, FileSize: sizeInWords(sizes.get(name) ?? 0) };
    }
    return { inputs: pdfInputs(form), steps: [step("read_metadata", {}, "files")], answer: { as: "json", reshape } };
  },
};

export const WRITE_METADATA_ROUTE: Route = {
  path: "/forms/pdfengines/metadata/write",
  order(form) {
    const steps = metadataSteps(form);
    if (steps.length === 0) refuse("metadata", "is required, with at least one property");
    return onEachPdf(form, steps);
  },
};
