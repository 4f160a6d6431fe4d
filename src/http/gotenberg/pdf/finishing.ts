import { readBoolean } from "../fields";
import { type Form, type OrderFile, type OrderStep, step } from "../route";
import { conformanceSteps, refuseWhatPdfaForbids } from "./conformance";
import { embedsOf } from "./embeds";
import { encryptSteps } from "./encrypt";
import { invoiceOf } from "./factur-x";
import { metadataSteps } from "./metadata";
import { optimizeSteps } from "./optimize";
import { rotateSteps } from "./rotate";
import { marksOf } from "./stamps";

export type Finishing = { steps: OrderStep[]; assets: OrderFile[] };

/**
 * The post-processing that the Chromium, LibreOffice, merge and split routes share, in Gotenberg's order.
 * It follows a route's own steps, and those of `splitting` where the route can split.
 */
export function finishing(form: Form): Finishing {
  const watermarks = marksOf(form, "watermark");
  const stamps = marksOf(form, "stamp");
  const embeds = embedsOf(form);
  const invoice = invoiceOf(form);
  refuseWhatPdfaForbids(form);
  const steps = [
    ...watermarks.steps,
    ...stamps.steps,
    ...rotateSteps(form),
    ...(readBoolean(form, "flatten") ? [step("flatten", {}, "flatten")] : []),
    ...optimizeSteps(form),
    ...conformanceSteps(form),
    ...metadataSteps(form),
    ...embeds.steps,
    ...invoice.steps,
    ...encryptSteps(form),
  ];
  return { steps, assets: [...watermarks.assets, ...stamps.assets, ...embeds.assets, ...invoice.assets] };
}
