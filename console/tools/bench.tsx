import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ApiError } from "../api";
import { DropZone } from "../files/drop-zone";
import { Check } from "../options";
import { useMe } from "../session";
import { Button, Card, Failure, useAction } from "../ui";
import type { ChainStep } from "./chain";
import { change, useDraft } from "./draft";
import { InputList } from "./input-list";
import { addInputs, isUploading } from "./inputs";
import { SaveDialog } from "./recipe-dialogs";
import type { Operations, Recipe } from "./records";
import { Results } from "./results";
import { runDraft } from "./run";
import { AddStep, StepList } from "./step-list";
import { obstacleTo } from "./tools";

type Props = {
  /** Tells this page's draft and jobs from those of the others. */
  name: string;
  operations: Operations;
  firstSteps(): ChainStep[];
  recipe?: Recipe;
  onSaved?(): void;
};

/** Whether a step or a file's row shows the error. */
function hasOwnPlace({ field = "" }: ApiError): boolean {
  return /^(steps\[\d+\]\.|inputs\[\d+\]\.password)/.test(field);
}

/** Files, a chain of steps, and the jobs that were made of them. */
export function Bench({ name, operations, firstSteps, recipe, onSaved }: Props): VNode {
  const { account, limits } = useMe();
  const version = recipe ? JSON.stringify([recipe.steps, recipe.passwords]) : "";
  const draft = useDraft(`tools ${account.id} ${name}`, version, firstSteps);
  const { inputs, steps } = draft;
  const running = useAction();
  const [presses, setPresses] = useState(0);
  const [saving, setSaving] = useState(false);
  const [refusal, setRefusal] = useState<{ error: ApiError; order: string }>();
  const tag = `console:${name}`;
  // An error names its step or file by position, so it holds only while their order does.
  const order = [...inputs, ...steps].map(({ key }) => key).join();
  const error = refusal?.order === order ? refusal.error : undefined;
  const uploading = inputs.some(isUploading);
  const isBlocked = inputs.length === 0 || uploading || steps.some(({ op }) => obstacleTo(op, operations));

  useEffect(() => {
    if (!refusal) return;
    const place = document.querySelector<HTMLElement>("main [aria-invalid=true], main [role=alert]");
    place?.scrollIntoView({ block: "center" });
    place?.focus();
  }, [refusal]);

  async function run(): Promise<void> {
    setRefusal(undefined);
    try {
      await runDraft(draft, tag);
    } catch (thrown) {
      if (!(thrown instanceof ApiError)) throw thrown;
      setRefusal({ error: thrown, order });
    }
    // Even without a reply, the job may have been queued.
    setPresses((count) => count + 1);
  }

  function submit(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    // The server checks the values, but a number field hands over what it cannot read as if it were empty.
    const unreadable = [...event.currentTarget.querySelectorAll("input")].find(({ validity }) => validity.badInput);
    unreadable?.closest("details")?.setAttribute("open", "");
    unreadable?.reportValidity();
    if (!unreadable && !running.busy && !isBlocked) void running.run(run);
  }

  function showStepFault(fault: ApiError): void {
    setSaving(false);
    setRefusal({ error: fault, order });
  }

  const failure = running.error ?? (error && !hasOwnPlace(error) ? error : undefined);
  return (
    <>
      <DropZone
        compact
        hint={`PDFs, documents or pictures, of up to ${limits.max_file_mb} MB each.`}
        onFiles={(files) => addInputs(draft, files, limits.max_file_mb)}
      />
      {inputs.length > 0 && <InputList draft={draft} error={error} />}
      <Card>
        <form class="stack" onSubmit={submit} noValidate>
          <StepList draft={draft} operations={operations} error={error} />
          {account.tier !== "free" && (
            <Check
              label="Keep metadata"
              help="The author and other properties are removed unless you keep them."
              checked={draft.preserveMetadata}
              onChange={(preserveMetadata) => change(draft, { preserveMetadata })}
            />
          )}
          {failure && <Failure error={failure} />}
          <div class="row spread">
            <div class="row">
              <AddStep draft={draft} operations={operations} />
              <Button onClick={() => setSaving(true)}>Save as recipe</Button>
            </div>
            <Button kind="primary" type="submit" busy={running.busy} disabled={isBlocked}>
              {steps.length > 1 ? `Run ${steps.length} steps` : "Run"}
            </Button>
          </div>
        </form>
      </Card>
      <Results tag={tag} presses={presses} inputs={inputs} />
      {saving && (
        <SaveDialog
          steps={steps}
          recipe={recipe}
          onSaved={() => onSaved?.()}
          onStepFault={showStepFault}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}
