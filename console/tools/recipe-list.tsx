import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Card, Empty, Failure, Loading, useLoad } from "../ui";
import { CurlDialog, DeleteDialog, loadRecipes, RenameDialog } from "./recipe-dialogs";
import type { Recipe } from "./records";
import { chainTitle } from "./tools";

const ACTIONS = [
  { label: "curl", Dialog: CurlDialog },
  { label: "Rename", Dialog: RenameDialog },
  { label: "Delete", Dialog: DeleteDialog },
];

export function RecipeList(): VNode {
  const { data: recipes, error, reload } = useLoad(loadRecipes, []);
  const [open, setOpen] = useState<{ recipe: Recipe; Dialog: typeof CurlDialog }>();

  function done(): void {
    setOpen(undefined);
    reload();
  }

  return (
    <Card title="Recipes">
      {error && <Failure error={error} retry={reload} />}
      {!error && !recipes && <Loading />}
      {recipes?.length === 0 && (
        <Empty title="No recipes yet">Open a tool, add steps, and save them as a recipe.</Empty>
      )}
      <ul class="tool-files">
        {recipes?.map((recipe) => (
          <li key={recipe.id}>
            <div class="file-words">
              <bdi class="file-name">{recipe.name}</bdi>
              <span class="muted">{chainTitle(recipe.steps)}</span>
            </div>
            <div class="file-actions">
              {ACTIONS.map(({ label, Dialog }) => (
                <Button
                  key={label}
                  kind="quiet"
                  aria-label={`${label} ${recipe.name}`}
                  onClick={() => setOpen({ recipe, Dialog })}
                >
                  {label}
                </Button>
              ))}
              <a class="button" href={`#/tools/recipes/${recipe.id}`} aria-label={`Use ${recipe.name}`}>
                Use
              </a>
            </div>
          </li>
        ))}
      </ul>
      {open && <open.Dialog recipe={open.recipe} onDone={done} onClose={() => setOpen(undefined)} />}
    </Card>
  );
}
