import { randomBytes } from "node:crypto";
import type { ENCRYPT_PDF } from "../../../../catalog/operations/pdf-edits";
import { dropPdfaClaim } from "./document-xmp";
import type { Edit } from "./edit";

const yesOrNo = (allowed: boolean): string => (allowed ? "y" : "n");

export const encrypt: Edit<typeof ENCRYPT_PDF> = async (pdf, options, context) => {
  const { password = "", allow_print, allow_copy, allow_edit } = options;
  const { allow_comments = allow_edit, allow_forms = allow_edit, allow_assembly = allow_edit } = options;
  await dropPdfaClaim(pdf, context, "PDF/A forbids encryption");
  // The owner's password lifts every restriction, so it must differ from the one that readers are given.
  const isRestricted = [allow_print, allow_copy, allow_edit, allow_comments, allow_forms, allow_assembly].includes(
    false,
  );
  const needsOwn = isRestricted && !options.password_is_owner;
  const ownerPassword = options.owner_password ?? (needsOwn ? randomBytes(24).toString("hex") : password);
  const rights = {
    print: allow_print ? "full" : "none",
    extract: yesOrNo(allow_copy),
    modifyOther: yesOrNo(allow_edit),
    annotate: yesOrNo(allow_comments),
    form: yesOrNo(allow_forms),
    assemble: yesOrNo(allow_assembly),
  };
  pdf.writing.encrypt = { userPassword: password, ownerPassword, "256bit": rights };
  pdf.resultPassword = password;
};
