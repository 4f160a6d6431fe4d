import type { Step } from "./records";

/** A chain of steps that an account has saved under a name. */
export type Recipe = {
  id: string;
  accountId: string;
  name: string;
  /** Without their passwords. */
  steps: Step[];
  /** The paths of the passwords that each run must give, such as "steps[1].password". */
  secretKeys: string[];
  updatedAt: number;
};

export type RecipeStore = {
  list(accountId: string): Promise<Recipe[]>;
  /** Stores nothing unless it answers "saved". `limit` is the most recipes that an account may have. */
  add(recipe: Recipe, limit: number): Promise<"saved" | "name_taken" | "too_many">;
  replace(recipe: Recipe): Promise<"saved" | "name_taken" | "gone">;
  remove(id: string): Promise<void>;
};
