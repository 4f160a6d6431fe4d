import { type Writer, writeSource } from "./convert";

/** Writes a still that states no resolution. A small picture is enlarged only where `fit` promises an exact size. */
export const writeThumbnail: Writer = ({ pages: [first] }, job) => {
  const enlarge = Boolean(first.vector) || !["inside", "outside"].includes(job.options.fit);
  return writeSource({ pages: [{ ...first, dpi: undefined }] }, { ...job, options: { ...job.options, enlarge } });
};
