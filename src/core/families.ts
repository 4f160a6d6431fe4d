/** Each family has its own worker slots, so that a long video never holds up an image. */
export const FAMILIES = ["image", "audio", "video", "document", "archive"] as const;
export type Family = (typeof FAMILIES)[number];
