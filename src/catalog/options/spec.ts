import type { OptionValues } from "../../core/records";

/** One declaration gives an option its validation, its type, OpenAPI, the form, the command's help and the docs. */
export type OptionSpec = {
  key: string;
  label: string;
  group: string;
  help: string;
  /** In the spelling of a request. Applies when neither the preset nor the request gives a value. */
  default?: string;
  required?: true;
  proOnly?: true;
  /** It gives further files, so a conversion refuses it. */
  jobOnly?: true;
  /** Never echoed or logged, and stored encrypted until the job ends. */
  secret?: true;
} & (
  | {
      type: "integer" | "number";
      min: number;
      max: number;
      step?: number;
      /** It also takes a name in place of the number. */
      orName?: true;
    }
  | { type: "enum"; values: readonly string[] }
  | { type: "boolean" }
  | {
      type: "string";
      /** Completes "KEY must be …" for a bad value. Must not repeat the value, which may be a password. */
      check(value: string): string | undefined;
      /** Whether true and false are values too. They arrive as "true" and "false". */
      takesBoolean?: true;
      /** Whether the value is JSON. A request may then give it as a list or an object, which arrives as text. */
      takesJson?: true;
      /** For an option that refers to the job's assets: the names in a value. */
      assetNames?(value: string): readonly string[];
      /** For an option that names things which must be installed. Each counts as installed under `prefix` and its name. */
      installable?: { prefix: string; namesIn(value: string): readonly string[]; packageOf(name: string): string };
    }
);

/** Declares an option, and keeps its key and values as literal types for `OptionsOf`. */
export function option<const Spec extends OptionSpec>(spec: Spec): Spec {
  return spec;
}

type ValueOf<Spec> = Spec extends { values: readonly (infer Value)[] }
  ? Value
  : Spec extends { type: "boolean" }
    ? boolean
    : Spec extends { type: "string" }
      ? string
      : Spec extends { orName: true }
        ? number | string
        : number;

type AlwaysSet = { default: string } | { required: true };

/** The values that a list of options has once they are validated and their defaults are filled in. */
export type OptionsOf<Specs extends readonly OptionSpec[]> = {
  readonly [Spec in Extract<Specs[number], AlwaysSet> as Spec["key"]]: ValueOf<Spec>;
} & {
  readonly [Spec in Exclude<Specs[number], AlwaysSet> as Spec["key"]]?: ValueOf<Spec>;
};

/** The assets that these values refer to, each with the key of the option that names it. */
export function assetsNamed(specs: readonly OptionSpec[], values: OptionValues): { key: string; name: string }[] {
  return specs.flatMap((spec) => {
    const value = values[spec.key];
    if (spec.type !== "string" || typeof value !== "string") return [];
    return (spec.assetNames?.(value) ?? []).map((name) => ({ key: spec.key, name }));
  });
}

/** A named set of option values, which a request's own options override. */
export type Preset = { id: string; label: string; params: OptionValues };

/** The usual preset comes first. */
export type Presets = readonly [Preset, ...Preset[]];

export const STANDARD_PRESET: Preset = { id: "standard", label: "Standard", params: {} };

/** A fault that lies between options. `problem` completes "KEY must be …". */
export type OptionFault = { key: string; problem: string };

/** The option `to`, for an operation that can write several formats. */
export function targetOption<const Targets extends readonly string[]>(values: Targets) {
  const help = "The format of the result.";
  return option({ key: "to", label: "Format", group: "Output", help, type: "enum", values, required: true });
}
