import { eq } from "drizzle-orm";
import type { Recipe, RecipeStore } from "../core/recipes";
import type { Database, Db } from "./database";

function namesBeside(db: Db, { accountId }: Recipe): Promise<{ id: string; name: string }[]> {
  const { recipes } = db.tables;
  return db.select({ id: recipes.id, name: recipes.name }).from(recipes).where(eq(recipes.accountId, accountId));
}

export function recipeStore(database: Database): RecipeStore {
  return {
    list: (accountId) =>
      database.read(async (db) => {
        const { recipes } = db.tables;
        return db.select().from(recipes).where(eq(recipes.accountId, accountId));
      }),

    add: (recipe, limit) =>
      database.write(async ({ db }) => {
        const saved = await namesBeside(db, recipe);
        if (saved.some(({ name }) => name === recipe.name)) return "name_taken";
        if (saved.length >= limit) return "too_many";
        await db.insert(db.tables.recipes).values(recipe);
        return "saved";
      }),

    replace: (recipe) =>
      database.write(async ({ db }) => {
        const { recipes } = db.tables;
        const saved = await namesBeside(db, recipe);
        if (!saved.some(({ id }) => id === recipe.id)) return "gone";
        if (saved.some(({ id, name }) => name === recipe.name && id !== recipe.id)) return "name_taken";
        await db.update(recipes).set(recipe).where(eq(recipes.id, recipe.id));
        return "saved";
      }),

    remove: (id) =>
      database.write(async ({ db }) => {
        const { recipes } = db.tables;
        await db.delete(recipes).where(eq(recipes.id, id));
      }),
  };
}
