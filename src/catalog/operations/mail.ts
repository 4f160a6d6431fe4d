import { ATTACHMENTS } from "../options/mail";
import { ENCODING } from "../options/text";
import { operation } from "./operation";

/**
 * Shows a mail as one UTF-8 page that holds its pictures, runs no script and refers to no other file.
 * Unless its attachments are only to be listed, they follow the page, each marked with `isAttachment`.
 */
export const RENDER_MAIL = operation({
  id: "mail.render",
  family: "document",
  options: [ENCODING, ATTACHMENTS],
  produces: () => "html",
  needs: () => [],
});

export const MAIL_OPERATIONS = [RENDER_MAIL] as const;
