import type { ReadRequest } from "../../job";
import type { Size, Source } from "../../picture";

/** A picture that another program decodes, as far as its header tells. Its size is the upright one. */
export type ForeignPicture = Size & {
  frames?: number;
  /** Has the program write a working file that libvips reads. */
  decode(request: ReadRequest): Promise<Source>;
};
