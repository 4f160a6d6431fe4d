import { readBoolean, readText, refuse } from "../fields";
import { finishing } from "../pdf/finishing";
import { splitting } from "../pdf/split";
import { type Form, type Order, type Output, type Route, step } from "../route";
import { officeFiles } from "./extensions";
import { printingStep } from "./printing";
import { viewerSteps } from "./viewer";
import { nativeWatermarkSteps } from "./watermarks";

/** The step that makes PDF/A would drop the original, and this port has no way to warn of that. */
function refuseLostOriginal(form: Form): void {
  const field = "addOriginalDocumentAsStream";
  if (readBoolean(form, field) && /^PDF\/A-[12]/.test(readText(form, "pdfa") ?? "")) {
    refuse(field, "needs pdfa to be PDF/A-3b, because only PDF/A-3 holds attachments");
  }
}

function order(form: Form): Order {
  refuseLostOriginal(form);
  const password = readText(form, "password");
  const inputs = officeFiles(form).map((file) => ({ file, password }));
  const merges = (readBoolean(form, "merge") ?? false) && inputs.length > 1;
  const split = splitting(form);
  const { steps: lastSteps, assets } = finishing(form);
  const steps = [
    printingStep(form),
    ...nativeWatermarkSteps(form),
    ...(merges ? [step("merge", { bookmarks: false }, "merge")] : []),
    ...split.steps,
    ...viewerSteps(form),
    ...lastSteps,
  ];

  /** A name keeps the input's extension, as in report.docx.pdf, so that report.xlsx can lie beside it. */
  function name(output: Output): string | undefined {
    if (output.total === 1) return undefined;
    return `${output.inputName}${split.suffixOf(output)}.pdf`;
  }
  return { inputs, assets, steps, answer: { as: "files", name } };
}

export const LIBREOFFICE_ROUTES: Route[] = [{ path: "/forms/libreoffice/convert", order }];
