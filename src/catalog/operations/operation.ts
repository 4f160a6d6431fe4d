import type { Family } from "../../core/families";
import type { OptionValues } from "../../core/records";
import type { WarningCode } from "../../core/warnings";
import type { FormatId } from "../formats";
import type { OptionSpec, OptionsOf } from "../options/spec";

/** A program, or a part of one, and the Debian package that brings it. */
export type Requirement = {
  id: string;
  package: string;
  /** Only for a package of the optional group, which an installation may well lack: what it adds, such as "JPEG XL". */
  adds?: string;
};

/** Work that takes files and gives files. It is declared here, and run by the engine that its id starts with. */
export type Operation<Id extends string = string, Specs extends readonly OptionSpec[] = readonly OptionSpec[]> = {
  /** Such as "pdf.merge". */
  id: Id;
  /** Whose limits on time and memory it runs under. */
  family: Family;
  options: Specs;
  /** Whether it takes all the files at once. Otherwise it runs once for each. */
  gathers?: true;
  /** Whether it also takes the attachments that an earlier stage brought out, and in what form. They come last. */
  takesAttachments?: "as they are" | "as PDFs";
  /** For one that gathers: whether it also takes the file that the plan began with, which comes last. */
  takesSource?: true;
  /** Whether its results end the plan. If it gives none, the next stage gets the same file. */
  isShortcut?: true;
  /** Whether it edits a PDF in memory, so that neighbouring steps can share one reading and writing of the file. */
  sharesPass?: true;
  /** Warnings of earlier work that no longer hold once it has run, such as the loss of what it restores. */
  withdraws?: readonly WarningCode[];
  /** What each page of a PDF adds to the time limit. */
  secondsPerPage?: number;
  /** For an asset that its options name: the options of a `convert` step that must first make the asset fit for it. */
  assetConversion?(format: FormatId | undefined): OptionValues | undefined;
  /** The format of its results, or undefined when only their content can tell. */
  produces(input: FormatId | undefined, options: OptionsOf<Specs>): FormatId | undefined;
  needs(input: FormatId | undefined, options: OptionsOf<Specs>): readonly Requirement[];
};

/** Declares an operation, and keeps its id and options as literal types for its engine. */
export function operation<const Id extends string, const Specs extends readonly OptionSpec[]>(
  declared: Operation<Id, Specs>,
): Operation<Id, Specs> {
  return declared;
}

/** An operation whose options are no longer known to the compiler, so that different ones fit in one list. */
// biome-ignore lint/suspicious/noExplicitAny: `produces` takes the options, so no narrower type admits every operation
export type AnyOperation = Omit<Operation<string, any>, "options"> & { options: readonly OptionSpec[] };

/** The options as the engine receives them. */
export type OptionsFor<Declared extends { options: readonly OptionSpec[] }> = OptionsOf<Declared["options"]>;
