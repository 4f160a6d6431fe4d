import { Type } from "@sinclair/typebox";
import type { Recipe } from "../../core/recipes";
import { changeRecipe, createRecipe, deleteRecipe } from "../../service/recipes";
import { JobRequest } from "../api/schemas";
import { Text } from "../api/schemas/values";
import { instant } from "../api/views";
import { type Endpoint, endpoint } from "../endpoint";

const Steps = JobRequest.properties.steps;

function recipeView({ id, name, steps, secretKeys, updatedAt }: Recipe): Record<string, unknown> {
  return { id, name, steps, passwords: secretKeys, updated_at: instant(updatedAt) };
}

export const RECIPES: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/recipes",
    operation: "listRecipes",
    summary: "The account's recipes, by name",
    status: 200,
    errors: [],
    async handle({ context, caller }) {
      const recipes = await context.store.recipes.list(caller.account.id);
      return { items: recipes.sort((a, b) => a.name.localeCompare(b.name)).map(recipeView) };
    },
  }),

  endpoint({
    method: "POST",
    path: "/recipes",
    operation: "createRecipe",
    summary: "Save a chain of steps under a name, without its passwords",
    body: Type.Object({ name: Text, steps: Steps }, { additionalProperties: false }),
    status: 201,
    errors: ["already_exists", "wrong_state"],
    handle: async ({ context, caller, body }) => recipeView(await createRecipe(context, caller, body.name, body.steps)),
  }),

  endpoint({
    method: "POST",
    path: "/recipes/:id",
    operation: "changeRecipe",
    summary: "Rename a recipe, or replace its steps",
    body: Type.Object({ name: Type.Optional(Text), steps: Type.Optional(Steps) }, { additionalProperties: false }),
    status: 200,
    errors: ["not_found", "already_exists"],
    handle: async ({ context, caller, id, body }) => recipeView(await changeRecipe(context, caller, id, body)),
  }),

  endpoint({
    method: "DELETE",
    path: "/recipes/:id",
    operation: "deleteRecipe",
    summary: "Delete a recipe",
    status: 204,
    errors: ["not_found"],
    async handle({ context, caller, id }) {
      await deleteRecipe(context, caller, id);
      return new Response(null, { status: 204 });
    },
  }),
];
