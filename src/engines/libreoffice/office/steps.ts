import { removeAuthors } from "./authors";
import { hasBrokenXml } from "./broken-xml";
import { isLocked } from "./lock";
import { unlinkOdfPictures } from "./odf-links";
import { finishPlainText } from "./plain-text";
import { unlinkRtfPictures } from "./rtf-links";

export const OFFICE_STEPS = {
  finishPlainText,
  hasBrokenXml,
  isLocked,
  removeAuthors,
  unlinkOdfPictures,
  unlinkRtfPictures,
};
