import { randomBytes } from "node:crypto";
import type { ENCRYPT_PDF } from "../../../../catalog/operations/pdf-edits";
import { dropPdfaClaim } from "./document-xmp";
import type { Edit } from "./edit";

export const encrypt: Edit<typeof ENCRYPT_PDF> = async (pdf, options, context) => {
  const { password = "", allow_print, allow_copy, allow_edit } = options;
  await dropPdfaClaim(pdf, context, "PDF/A forbids encryption");
  // The owner's password lifts every restriction, so it must differ from the one that readers are given.
  const isRestricted = !(allow_print && allow_copy && allow_edit);
  const ownerPassword = options.owner_password ?? (isRestricted ? randomBytes(24).toString("hex") : password);
  const rights = {
    print: allow_print ? "full" : "none",
    extract: allow_copy ? "y" : "n",
    modify: allow_edit ? "all" : "none",
  };
  pdf.writing.encrypt = { userPassword: password, ownerPassword, "256bit": rights };
  pdf.resultPassword = password;
};
