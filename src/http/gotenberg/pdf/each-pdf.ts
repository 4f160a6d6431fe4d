import { requiredDocuments } from "../files";
import type { Form, Order, OrderFile, OrderStep } from "../route";

/** The form's PDFs, in Gotenberg's order. */
export function pdfInputs(form: Form): OrderFile[] {
  return requiredDocuments(form, [".pdf"]).map((file) => ({ file }));
}

/** An order that runs the steps on each of the form's PDFs. The results keep their inputs' names. */
export function onEachPdf(form: Form, steps: OrderStep[], assets: OrderFile[] = []): Order {
  return { inputs: pdfInputs(form), assets, steps, answer: { as: "files", name: ({ inputName }) => inputName } };
}
