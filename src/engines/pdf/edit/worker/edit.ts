import type { UsedAsset } from "../../../../catalog/engine";
import type { AnyOperation, OptionsFor } from "../../../../catalog/operations/operation";
import type { Reporter } from "../../../../system/own-workers";
import type { EditedPdf } from "./edited-pdf";

/** One of the job's assets, as the worker sees it. Its name and its content are untrusted. */
export type Asset = Pick<UsedAsset, "path" | "name" | "format" | "givenFormat">;

export type EditContext = Reporter & {
  /** The assets that the options name, in their order. */
  assets: Asset[];
  /** What the user calls the PDF. It is untrusted. */
  fileName: string;
  /** How many cores it may keep busy. */
  threads: number;
  /** The largest picture that may be decoded or rendered. */
  maxMegapixels: number;
};

/** Changes a PDF in memory. Neighbouring edits share one reading and one writing of the file. */
export type Edit<Declared extends AnyOperation> = (
  pdf: EditedPdf,
  options: OptionsFor<Declared>,
  context: EditContext,
) => Promise<void>;
