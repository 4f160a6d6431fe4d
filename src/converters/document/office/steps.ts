import { removeAuthors } from "./authors";
import { isLocked } from "./lock";
import { unlinkRtfPictures } from "./rtf-links";

export const OFFICE_STEPS = { isLocked, removeAuthors, unlinkRtfPictures };
