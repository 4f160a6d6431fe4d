import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiError, api } from "../api";
import { Button, CopyBox, Dialog, Failure, Field, useAction } from "../ui";
import { type ChainStep, stepsToSave } from "./chain";
import { curlLine, variableFor } from "./curl";
import type { Recipe } from "./records";

export async function loadRecipes(): Promise<Recipe[]> {
  return (await api<{ items: Recipe[] }>("GET", "recipes")).items;
}

export function CurlLine({ recipe }: { recipe: Recipe }): VNode {
  const variables = [...new Set(recipe.passwords.map(variableFor))];
  return (
    <>
      <CopyBox label="curl line" text={curlLine(recipe, new URL("v2/run", document.baseURI).href)} />
      <p class="muted hint">
        Set KEY to one of your <a href="#/keys">API keys</a>
        {variables.length > 0 && `, and ${variables.join(" and ")} for the result`}. Put your own files after file=@.
      </p>
    </>
  );
}

type NameFormProps = { name: string; verb: string; help?: string; onName(name: string): void; save(): Promise<void> };

function NameForm({ name, verb, help, onName, save }: NameFormProps): VNode {
  const { busy, error, run } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    if (!busy) void run(save);
  }
  return (
    <form class="stack" onSubmit={submit}>
      <Field label="Name" help={help} error={error?.message}>
        <input required maxLength={80} value={name} onInput={({ currentTarget }) => onName(currentTarget.value)} />
      </Field>
      <div class="row end">
        <Button kind="primary" type="submit" busy={busy}>
          {verb}
        </Button>
      </div>
    </form>
  );
}

type SaveProps = {
  steps: ChainStep[];
  /** The recipe that the steps came from. */
  recipe?: Recipe;
  onSaved(recipe: Recipe): void;
  /** The server refused one of the steps, which the page shows at its field. */
  onStepFault(error: ApiError): void;
  onClose(): void;
};

export function SaveDialog({ steps, recipe, onSaved, onStepFault, onClose }: SaveProps): VNode {
  const [name, setName] = useState(recipe?.name ?? "");
  const [known, setKnown] = useState(recipe ? [recipe] : []);
  const [saved, setSaved] = useState<Recipe>();
  const replaced = known.find((one) => one.name === name.trim().normalize());

  async function save(): Promise<void> {
    try {
      const path = replaced ? `recipes/${replaced.id}` : "recipes";
      const answer = await api<Recipe>("POST", path, { name, steps: stepsToSave(steps) });
      setSaved(answer);
      onSaved(answer);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.field?.startsWith("steps[")) return onStepFault(error);
      // The button then offers to replace the one that has the name, or to save anew one that is gone.
      if (error.code === "already_exists" || error.code === "not_found") setKnown(await loadRecipes());
      throw error;
    }
  }

  if (saved) {
    return (
      <Dialog title={`Saved ${saved.name}`} onClose={onClose}>
        <CurlLine recipe={saved} />
        <div class="row spread">
          <a href="#/tools">All recipes</a>
          <Button kind="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </Dialog>
    );
  }
  const help = "It keeps the steps and their options, but no files and no passwords.";
  return (
    <Dialog title="Save as recipe" onClose={onClose}>
      <NameForm name={name} verb={replaced ? "Replace" : "Save"} help={help} onName={setName} save={save} />
    </Dialog>
  );
}

type Props = { recipe: Recipe; onDone(): void; onClose(): void };

export function RenameDialog({ recipe, onDone, onClose }: Props): VNode {
  const [name, setName] = useState(recipe.name);
  const save = (): Promise<void> => api("POST", `recipes/${recipe.id}`, { name }).then(onDone);
  return (
    <Dialog title="Rename recipe" onClose={onClose}>
      <NameForm name={name} verb="Rename" onName={setName} save={save} />
    </Dialog>
  );
}

export function DeleteDialog({ recipe, onDone, onClose }: Props): VNode {
  const { busy, error, run } = useAction();
  const remove = (): Promise<void> => run(() => api("DELETE", `recipes/${recipe.id}`).then(onDone));
  return (
    <Dialog title={`Delete ${recipe.name}?`} onClose={onClose}>
      <p>Scripts that use its curl line go on working.</p>
      {error && <Failure error={error} />}
      <div class="row end">
        <Button onClick={onClose}>Keep</Button>
        <Button kind="danger" busy={busy} onClick={remove}>
          Delete recipe
        </Button>
      </div>
    </Dialog>
  );
}

export function CurlDialog({ recipe, onClose }: Props): VNode {
  return (
    <Dialog title={recipe.name} onClose={onClose}>
      <CurlLine recipe={recipe} />
    </Dialog>
  );
}
