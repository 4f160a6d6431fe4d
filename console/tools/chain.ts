import type { FileRecord } from "../files/records";
import { givenValues, type Values } from "../options/values";
import type { ApiStep, Recipe } from "./records";
import { toolFor } from "./tools";

/** A step as its form holds it. */
export type ChainStep = {
  key: string;
  op: string;
  values: Values;
  /**
   * The passwords, which are kept apart so that they are never saved.
   * An empty one must be typed before a run, because a recipe or the page before its reload had it.
   */
  secrets: Values;
  /** The upload that the tool's `asset` option names. */
  asset?: FileRecord;
};

/** crypto.randomUUID is missing on plain HTTP. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function newStep(op: string, values = toolFor(op).values ?? {}): ChainStep {
  return { key: newKey(), op, values, secrets: {} };
}

/** The server takes these steps only at the end of a chain. */
const LAST_STEPS = ["pdfa", "encrypt"];

/** Adds a step at the end, but before one that must stay last. */
export function withStep(steps: ChainStep[], added: ChainStep): ChainStep[] {
  const staysLast = LAST_STEPS.includes(steps.at(-1)?.op ?? "") && !LAST_STEPS.includes(added.op);
  return steps.toSpliced(staysLast ? steps.length - 1 : steps.length, 0, added);
}

export function stepsToRun(steps: ChainStep[]): ApiStep[] {
  return steps.map(({ op, values, secrets }) => ({ op, ...givenValues({ ...values, ...secrets }) }));
}

/** Each password's own key stands in for it. The server notes where they were, and keeps no value. */
export function stepsToSave(steps: ChainStep[]): ApiStep[] {
  return steps.map(({ op, values, secrets }) => {
    const given = Object.keys(secrets);
    const keys = op === "encrypt" && given.length === 0 ? ["password"] : given;
    return { op, ...givenValues(values), ...Object.fromEntries(keys.map((key) => [key, key])) };
  });
}

/** The options of one of a recipe's steps that are passwords. */
export function passwordsOf({ passwords }: Pick<Recipe, "passwords">, index: number): string[] {
  const prefix = `steps[${index}].`;
  return passwords.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
}

export function blankValues(keys: string[]): Values {
  return Object.fromEntries(keys.map((key) => [key, ""]));
}

export function stepsOf(recipe: Recipe): ChainStep[] {
  return recipe.steps.map(({ op, ...options }, index) => {
    const values = Object.fromEntries(Object.entries(options).map(([key, value]) => [key, String(value)]));
    return { ...newStep(op, values), secrets: blankValues(passwordsOf(recipe, index)) };
  });
}
