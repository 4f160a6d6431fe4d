import { readBoolean, readText, refuse } from "../fields";
import { type Form, from, type OrderStep, type Route, step } from "../route";
import { onEachPdf } from "./each-pdf";

/** The form's field for each of our options. */
const PERMISSIONS = {
  allow_print: "allowPrinting",
  allow_copy: "allowCopying",
  allow_edit: "allowModifying",
  allow_comments: "allowAnnotating",
  allow_forms: "allowFillingForms",
  allow_assembly: "allowAssembling",
};

export function encryptSteps(form: Form): OrderStep[] {
  const user = readText(form, "userPassword");
  const owner = readText(form, "ownerPassword") ?? user;
  const permissions = Object.entries(PERMISSIONS).map(
    ([key, field]) => [key, from(field, readBoolean(form, field) ?? true)] as const,
  );
  if (owner === undefined) {
    const denied = permissions.find(([, { value }]) => !value);
    return denied ? refuse(denied[1].field, "needs userPassword or ownerPassword") : [];
  }
  const options = {
    password: from("userPassword", user),
    ...(owner === user ? { password_is_owner: true } : { owner_password: from("ownerPassword", owner) }),
    ...Object.fromEntries(permissions),
  };
  return [step("encrypt", options, user === undefined ? "ownerPassword" : "userPassword")];
}

export const ENCRYPT_ROUTE: Route = {
  path: "/forms/pdfengines/encrypt",
  order(form) {
    const steps = encryptSteps(form);
    if (steps.length === 0) refuse("userPassword", "is required, or else ownerPassword");
    return onEachPdf(form, steps);
  },
};
