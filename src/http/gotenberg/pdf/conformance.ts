import { PDFA_LEVEL } from "../../../catalog/options/pdf-properties";
import { readBoolean, readChoice, readText, refuse } from "../fields";
import { filesOfPart } from "../files";
import { type Form, from, type OrderStep, type Route, step } from "../route";
import { onEachPdf } from "./each-pdf";

const FORMATS = PDFA_LEVEL.values.map((level) => `PDF/A-${level}`);

/** Gives our name of the level that `pdfa` asks for, such as "2b". */
function readPdfa(form: Form): string | undefined {
  // Gotenberg once offered PDF/A-1a, and has since given PDF/A-1b for it.
  if (readText(form, "pdfa") === "PDF/A-1a") return "1b";
  return readChoice(form, "pdfa", FORMATS)?.slice(-2);
}

export function conformanceSteps(form: Form): OrderStep[] {
  const level = readPdfa(form);
  return [
    ...(level ? [step("pdfa", { level: from("pdfa", level) }, "pdfa")] : []),
    ...(readBoolean(form, "pdfua") ? [step("pdfua", {}, "pdfua")] : []),
  ];
}

/** For the routes that also take attachments and passwords. */
export function refuseWhatPdfaForbids(form: Form): void {
  const level = readPdfa(form);
  const has = (part: string): boolean => filesOfPart(form, part).length > 0;
  const password = ["userPassword", "ownerPassword"].find((field) => readText(form, field));
  const maker = level ? "pdfa" : has("facturxXml") && "facturxXml";
  if (password && maker) refuse(maker, `cannot go with ${password}, because PDF/A forbids encryption`);
  const attached = ["embeds", "facturxXml"].find(has);
  if (level && attached && !level.startsWith("3")) {
    refuse("pdfa", `must be PDF/A-3b with ${attached}, because only PDF/A-3 holds attachments`);
  }
}

export const CONVERT_ROUTE: Route = {
  path: "/forms/pdfengines/convert",
  order(form) {
    const steps = conformanceSteps(form);
    if (steps.length === 0) refuse("pdfa", "is required, unless pdfua is true");
    return onEachPdf(form, steps);
  },
};
