import { randomUUID } from "node:crypto";
import { finishing } from "../pdf/finishing";
import { splitting } from "../pdf/split";
import { type Form, type Order, type Output, type Route, step } from "../route";
import { loadingOptions } from "./loading";
import { pictureOptions } from "./picture";
import { printingOptions } from "./printing";
import { SOURCES, type Source } from "./sources";

function printOrder(form: Form, { op, input, assets, options }: Source): Order {
  const print = step(op, { ...printingOptions(form), ...loadingOptions(form), ...options });
  const split = splitting(form);
  const finish = finishing(form);
  const stem = randomUUID();
  return {
    inputs: [input],
    assets: [...assets, ...finish.assets],
    steps: [print, ...split.steps, ...finish.steps],
    answer: { as: "files", name: (output) => `${stem}${split.suffixOf(output)}.pdf` },
  };
}

function screenshotOrder(form: Form, { op, input, assets, options }: Source): Order {
  const screenshot = step(op, { ...pictureOptions(form), ...loadingOptions(form), ...options });
  const name = ({ extension }: Output): string => randomUUID() + (extension === ".jpg" ? ".jpeg" : extension);
  return { inputs: [input], assets, steps: [screenshot], answer: { as: "files", name } };
}

export const CHROMIUM_ROUTES: Route[] = Object.entries(SOURCES).flatMap(([kind, sourceOf]): Route[] => [
  { path: `/forms/chromium/convert/${kind}`, order: (form) => printOrder(form, sourceOf(form)) },
  { path: `/forms/chromium/screenshot/${kind}`, order: (form) => screenshotOrder(form, sourceOf(form)) },
]);
