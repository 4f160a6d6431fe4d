import { removeAuthors } from "./authors";
import { hasBrokenXml } from "./broken-xml";
import { isLocked } from "./lock";
import { unlinkOdfPictures } from "./odf-links";
import { unlinkRtfPictures } from "./rtf-links";

export const OFFICE_STEPS = { hasBrokenXml, isLocked, removeAuthors, unlinkOdfPictures, unlinkRtfPictures };
