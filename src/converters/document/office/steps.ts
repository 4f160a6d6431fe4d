import { removeAuthors } from "./authors";
import { isLocked } from "./lock";
import { unlinkOdfPictures } from "./odf-links";
import { unlinkRtfPictures } from "./rtf-links";

export const OFFICE_STEPS = { isLocked, removeAuthors, unlinkOdfPictures, unlinkRtfPictures };
