import { ConvertdError } from "../core/errors";
import { newId } from "../core/ids";
import type { Recipe } from "../core/recipes";
import { quoted } from "../core/spelling";
import { isPaid } from "../core/tiers";
import type { Caller, Context } from "./context";

const MAX_RECIPES = 100;
const MAX_NAME_LENGTH = 80;
const MAX_STEPS_LENGTH = 64 * 1024;

type Chain = Pick<Recipe, "steps" | "secretKeys">;

function acceptName(given: string): string {
  const name = given.trim().normalize();
  if (name !== "" && name.length <= MAX_NAME_LENGTH && name.isWellFormed() && !/\p{Cc}/u.test(name)) return name;
  const message = `name must be 1 to ${MAX_NAME_LENGTH} characters, with no control character.`;
  throw new ConvertdError("invalid_request", message, { field: "name" });
}

/** Checks the steps as a job's would be. Of their passwords, only the places are kept. */
function acceptChain({ catalog }: Context, { account }: Caller, given: unknown): Chain {
  const { steps, secrets } = catalog.acceptSteps(given, [{ name: "", mime: undefined }], isPaid(account.tier));
  if (JSON.stringify(steps).length <= MAX_STEPS_LENGTH) return { steps, secretKeys: Object.keys(secrets) };
  const message = `A recipe's steps may be up to ${MAX_STEPS_LENGTH} characters of JSON.`;
  throw new ConvertdError("invalid_request", message, { field: "steps" });
}

function nameTaken({ name }: Recipe): ConvertdError {
  return new ConvertdError("already_exists", `You have a recipe named ${quoted(name)} already.`, { field: "name" });
}

function noSuchRecipe(): ConvertdError {
  return new ConvertdError("not_found", "There is no such recipe. It may have been deleted.");
}

async function ownRecipe({ store }: Context, { account }: Caller, id: string): Promise<Recipe> {
  const recipe = (await store.recipes.list(account.id)).find((one) => one.id === id);
  if (!recipe) throw noSuchRecipe();
  return recipe;
}

export async function createRecipe(context: Context, caller: Caller, name: string, steps: unknown): Promise<Recipe> {
  const recipe = {
    id: newId(),
    accountId: caller.account.id,
    name: acceptName(name),
    ...acceptChain(context, caller, steps),
    updatedAt: Date.now(),
  };
  const outcome = await context.store.recipes.add(recipe, MAX_RECIPES);
  if (outcome === "saved") return recipe;
  if (outcome === "name_taken") throw nameTaken(recipe);
  throw new ConvertdError("wrong_state", `You have ${MAX_RECIPES} recipes already. Delete one first.`);
}

/** What `changes` leaves out stays as it is, so a recipe can be renamed even while its engine is missing. */
export async function changeRecipe(
  context: Context,
  caller: Caller,
  id: string,
  changes: { name?: string; steps?: unknown },
): Promise<Recipe> {
  const recipe = {
    ...(await ownRecipe(context, caller, id)),
    ...(changes.name !== undefined && { name: acceptName(changes.name) }),
    ...(changes.steps !== undefined && acceptChain(context, caller, changes.steps)),
    updatedAt: Date.now(),
  };
  const outcome = await context.store.recipes.replace(recipe);
  if (outcome === "saved") return recipe;
  throw outcome === "gone" ? noSuchRecipe() : nameTaken(recipe);
}

export async function deleteRecipe(context: Context, caller: Caller, id: string): Promise<void> {
  const recipe = await ownRecipe(context, caller, id);
  await context.store.recipes.remove(recipe.id);
}
