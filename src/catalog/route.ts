import type { Family } from "../core/families";
import type { OptionValues } from "../core/records";
import type { FormatId } from "./formats";

export type OptionSpec = {
  key: string;
  label: string;
  group: string;
  help: string;
  /** In the spelling of a request. Applies when neither the preset nor the request gives a value. */
  default?: string;
  proOnly?: true;
  /** Never echoed or logged, and stored encrypted until the job ends. */
  secret?: true;
} & (
  | { type: "integer" | "number"; min: number; max: number; step?: number }
  | { type: "enum"; values: readonly string[] }
  | { type: "boolean" }
  | {
      type: "string";
      /** Completes "KEY must be …" for a bad value. Must not repeat the value, which may be a password. */
      check(value: string): string | undefined;
    }
);

export type Preset = { id: string; label: string; params: OptionValues };

/** A program, or a part of one, and the Debian package that brings it. */
export type Engine = { id: string; package: string };

/** One declaration drives validation, the matrix, OpenAPI, the command line's help and the docs' table. */
export type Route = {
  family: Family;
  sources: readonly FormatId[];
  target: FormatId;
  /** The usual one first. */
  presets: readonly [Preset, ...Preset[]];
  options: readonly OptionSpec[];
  needs: readonly Engine[];
  freeAllowed: boolean;
  /** Finds a fault that lies between options. `problem` completes "KEY must be …". */
  check?(options: OptionValues): { key: string; problem: string } | undefined;
};

export const STANDARD_PRESET: Preset = { id: "standard", label: "Standard", params: {} };
