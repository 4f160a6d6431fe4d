import { join } from "node:path";
import { asConvertdError, ConvertdError } from "../core/errors";
import type { Facts } from "../core/facts";
import type { ByteRange } from "../core/file-source";
import type { OptionValues } from "../core/records";
import { quoted } from "../core/spelling";
import type { WarningCode } from "../core/warnings";
import type { FormatId } from "./formats";
import type { AnyOperation, OptionsFor } from "./operations/operation";
import type { Stage } from "./plan";

// What an engine is given, and what it gives back. It knows nothing of HTTP, SQL, storage or tiers.

/** A file in the job's scratch folder. It must not be changed or moved. */
export type LocalFile = {
  /** Holds nothing of the user's, and ends in the format's extension. */
  path: string;
  /** What the user calls it. It is untrusted, and may hold folders. */
  name: string;
  /** Undefined for a file of a type that has no record in the catalog. */
  format: FormatId | undefined;
  /** Opens it, if it is locked. */
  password?: string;
  /** Whether an engine wrote it earlier in this job, so that it need not be checked or cleaned of metadata again. */
  madeHere: boolean;
  /** It was attached to the file that is being converted, such as a mail. */
  isAttachment?: true;
};

/** `conversions` holds, by the id of an operation, what the asset has been converted to for it. */
export type Asset = LocalFile & { mime: string; conversions?: Record<string, LocalFile | undefined> };

/** An asset in the form that an operation takes. `givenFormat` is the one that the job gave it in. */
export type UsedAsset = Pick<LocalFile, "path" | "name" | "format"> & { givenFormat: FormatId | undefined };

/** A file that an operation wrote in its `workDir`. */
export type ProducedFile = {
  path: string;
  /** Undefined for content that was only unpacked. It is then type-checked and scanned like an upload. */
  format: FormatId | undefined;
  /** Tells several results apart. It follows the input's stem, as "-2" does in report-2.pdf. */
  suffix?: string;
  /** Only for a file with a name of its own, such as an archive's entry. */
  name?: string;
  /** Another result refers to it by `name`, so the job's `output_name` does not apply to it. */
  keepsName?: true;
  /** It was attached to the input. It passes by the plan's stages until one takes attachments. */
  isAttachment?: true;
  /** A size that was asked for and met. The job warns if later steps take the file past it. */
  maxMb?: number;
};

/** What an address gave. */
export type FetchedFile = {
  /** The body, which has been scanned. It lies in the run's `workDir`. */
  path: string;
  /** The Content-Type as its server sent it, with any charset. It is untrusted. */
  mime: string;
  /** The address after redirects. */
  url: string;
  /** Only for a request that was relayed. */
  answer?: { status: number; headers: [string, string][] };
};

/** Why an address gave nothing. `reason` completes "… was not fetched, because". */
export type FetchFailure = { reason: string; isForbidden?: true; status?: number };

export type FetchRequest = {
  /** They may be secret, so they do not follow a redirect to another origin. */
  headers?: Record<string, string>;
  /** Makes one request for a browser, and gives whatever is answered, be it a redirect or an error. */
  relay?: { method: string; base64Body?: string; redirectsBefore: number };
  onFailure?(failure: FetchFailure): void;
};

export type RunContext = {
  /** An empty folder for this run alone. */
  workDir: string;
  /** Files that steps use but do not convert. */
  assets: readonly Asset[];
  /** For an operation that declares `sharesPass`: those of the next steps, which it must run as well. */
  joined?: readonly Stage[];
  preserveMetadata: boolean;
  /** The result becomes a thumbnail, so the engine may leave out all but the start of its input. */
  isPreview?: boolean;
  /** Aborts on a cancel, a timeout or a stop. Throw its reason. */
  signal: AbortSignal;
  /** From 0 to 1. */
  progress(fraction: number): void;
  /** An operation that gathers files says which of them the warning is about. */
  warn(code: WarningCode, message: string, about?: LocalFile): void;
  /** Whether this step has given one of these warnings about this file, which may explain what a check finds missing. */
  hasWarned(...codes: WarningCode[]): boolean;
  /** Adds to the family's time limit, for work that grows with the input. */
  extendTimeout(seconds: number): void;
  /** Scans content that the first scan could not see. Throws unless it may pass. */
  scan(path: string, part?: ByteRange): Promise<void>;
  /** False while `scan` passes everything unseen, so that nothing need be prepared for it. */
  isScanning(): Promise<boolean>;
  /** Gets an address on a host in fetch.allowed_hosts. Undefined for whatever is not allowed or fails; it never throws. */
  fetch(url: string, request?: FetchRequest): Promise<FetchedFile | undefined>;
};

/**
 * Runs one operation. Unless that gathers, there is exactly one input.
 * It throws `engine_failed` for a crash, which is retried, and another code for a fault of the input, which is not.
 */
export type Run<Options> = (
  inputs: readonly LocalFile[],
  options: Options,
  context: RunContext,
) => Promise<ProducedFile[]>;

/** An engine does not compile until it runs each of the operations that the catalog declares for it. */
export type Engine<Operations extends readonly AnyOperation[]> = {
  operations: { [Declared in Operations[number] as Declared["id"]]: Run<OptionsFor<Declared>> };
  /** The ids of the requirements that are installed. */
  installed(): Promise<string[]>;
  readFacts?(file: LocalFile, context: RunContext): Promise<Facts>;
  close(): Promise<void>;
};

export type AnyEngine = Omit<Engine<[]>, "operations"> & { operations: Record<string, Run<never>> };

/** The work of an operation that turns one file into one file. */
export type Task<Options = OptionValues> = RunContext & {
  input: string;
  /** Where the result goes: a path inside `workDir` that ends in the target's extension. */
  output: string;
  /** The name that the user gave the file. It is untrusted. */
  inputName: string;
  inputPassword: string | undefined;
  inputMadeHere: boolean;
  source: FormatId;
  target: FormatId;
  options: Options;
};

export function taskFor<Options>(
  file: LocalFile | undefined,
  target: FormatId | undefined,
  options: Options,
  context: RunContext,
): Task<Options> {
  if (!file?.format || !target) throw new Error("A task needs an input and a target of known formats.");
  return {
    ...context,
    input: file.path,
    output: join(context.workDir, `output.${target}`),
    inputName: file.name,
    inputPassword: file.password,
    inputMadeHere: file.madeHere,
    source: file.format,
    target,
    options,
  };
}

/** Makes a `Run` of a function that writes `task.output`. */
export function oneToOne<Declared extends AnyOperation>(
  operation: Declared,
  convert: (task: Task<OptionsFor<Declared>>) => Promise<void>,
): Run<OptionsFor<Declared>> {
  return async ([file], options, context) => {
    const task = taskFor(file, operation.produces(file?.format, options), options, context);
    await convert(task);
    return [{ path: task.output, format: task.target }];
  };
}

/** As `oneToOne`, for a stage that only prepares a file: the next stage still sees the name that the user gave it. */
export function preparing<Declared extends AnyOperation>(
  operation: Declared,
  prepare: (task: Task<OptionsFor<Declared>>) => Promise<void>,
): Run<OptionsFor<Declared>> {
  const run = oneToOne(operation, prepare);
  return async (inputs, options, context) => {
    const produced = await run(inputs, options, context);
    return produced.map((file) => ({ ...file, name: inputs[0]?.name }));
  };
}

/** For an operation that gathers: makes a failure of `work` name the input that caused it. */
export async function blaming<Result>(file: LocalFile, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const known = asConvertdError(error);
    throw known ? new ConvertdError(known.code, known.message, { ...known.details, path: file.path }) : error;
  }
}

export function assetFor(operation: AnyOperation, name: string, context: Pick<RunContext, "assets">): UsedAsset {
  const asset = context.assets.find((each) => each.name === name);
  if (!asset) throw new ConvertdError("invalid_request", `The job has no asset named ${quoted(name)}.`);
  const { path, format } = asset.conversions?.[operation.id] ?? asset;
  return { path, name, format, givenFormat: asset.format };
}

/** Makes an error name the asset, which its reader would otherwise take to be about the input. */
export function aboutAsset(name: string, error: unknown, stage?: number): unknown {
  if (!(error instanceof ConvertdError)) return error;
  return new ConvertdError(error.code, `The asset ${quoted(name)} cannot be used. ${error.message}`, { stage });
}
