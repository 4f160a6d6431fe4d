import type { ErrorCode } from "../../core/errors";
import type { OptionValue } from "../../core/records";

// A route turns a form into an order for one job. It does no I/O and no conversion: the port does the rest.

/** A file that came with the form. */
export type SentFile = {
  /** The name of the form's part, such as `files` or `embeds`. */
  part: string;
  /** Without folders, as Gotenberg has it. */
  name: string;
  size: number;
  /** Where the port has put it. A route has no use for this. */
  path: string;
  /** The content as UTF-8, for a small file such as header.html. It refuses the form if the file is over 1 MB. */
  text(): string;
};

export type Form = {
  /** Every value of each field, in the order sent. The readers in fields.ts give them a type. */
  fields: ReadonlyMap<string, readonly string[]>;
  /** In the order sent. The functions in files.ts choose among them. */
  files: readonly SentFile[];
};

/** A file of the job. Either kind is type-checked and scanned. A sent file that the order leaves out is dropped. */
export type OrderFile = (
  | { file: SentFile /** Replaces the file's own name, and may hold folders. */; name?: string }
  | { /** What the adapter writes, such as an address to print. */ content: string; name: string }
) & {
  /** Opens a locked input. */
  password?: string;
  /** The form's field that a refusal of this file names. By default, the file's part. */
  field?: string;
};

/** An option's value, with the form's field that it came from. */
export type FromField = { field: string; value: OptionValue | undefined };

export type OrderStep = {
  op: string;
  /** The field that asked for this step, which an error names if it blames no one option. */
  field?: string;
  /** A bare value is the adapter's own choice. An undefined value is left out. */
  options: Readonly<Record<string, FromField | OptionValue | undefined>>;
};

/** One of the job's outputs, as a route sees it when naming it. */
export type Output = {
  /** The name of the input that it came from. After a merge, that of the first input. */
  inputName: string;
  /** Its place among the outputs of that input, counted from 0. */
  index: number;
  /** How many outputs the whole job has. */
  total: number;
  /** With its dot, as in ".pdf". */
  extension: string;
};

export type Answer =
  /** One output comes as itself, and several as a zip. `Gotenberg-Output-Filename` names either. */
  | {
      as: "files";
      /** The name of an output, alone or in the zip. Where it gives none, the name is a random UUID. */
      name?(output: Output): string | undefined;
    }
  /** Each input gives one JSON file, and the answer is an object that has these by the inputs' names. */
  | { as: "json"; reshape?(content: unknown, inputName: string): unknown };

/** Why the steps were refused, or the job failed. `op` and `field` are there if the error tells them. */
export type Failure = { code: ErrorCode; message: string; op?: string; field?: string };

export type Order = {
  inputs: OrderFile[];
  assets?: OrderFile[];
  steps: OrderStep[];
  /** True unless given, because Gotenberg keeps metadata. */
  preserveMetadata?: boolean;
  /** By default, files under random names. */
  answer?: Answer;
  /** Chooses a failure's status. Where it gives none, errors.ts does: 400 for the caller's faults, 503 for a timeout. */
  statusOf?(failure: Failure): number | undefined;
};

export type Route = {
  /** Such as "/forms/pdfengines/merge". */
  path: string;
  /** Refuses a bad form by calling `refuse` of fields.ts. */
  order(form: Form): Order;
};

export function from(field: string, value: OptionValue | undefined): FromField {
  return { field, value };
}

/** For example, `step("rotate", { angle: from("rotateAngle", 90) }, "rotateAngle")`. */
export function step(op: string, options: OrderStep["options"] = {}, field?: string): OrderStep {
  return { op, options, field };
}

/** The steps as the catalog takes them. */
export function plainSteps(steps: readonly OrderStep[]): Record<string, OptionValue>[] {
  return steps.map(({ op, options }) => {
    const plain: Record<string, OptionValue> = { op };
    for (const [key, given] of Object.entries(options)) {
      const value = typeof given === "object" ? given.value : given;
      if (value !== undefined) plain[key] = value;
    }
    return plain;
  });
}
