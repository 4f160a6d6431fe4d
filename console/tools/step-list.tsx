import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApiError } from "../api";
import type { Fault } from "../options";
import { Button, Dialog, Notice } from "../ui";
import { stepName } from "../wording";
import { newStep, withStep } from "./chain";
import { change, type Draft } from "./draft";
import { Obstacle } from "./obstacle";
import { PagePicker } from "./page-picker";
import type { Operations } from "./records";
import { useReorder } from "./reorder";
import { StepForm } from "./step-form";
import { obstacleTo, TOOLS, toolFor } from "./tools";

type Props = { draft: Draft; operations: Operations };

/** The part of an error that is about one step. */
function faultOfStep(error: ApiError | undefined, index: number): Fault | undefined {
  const prefix = `steps[${index}].`;
  if (!error?.field?.startsWith(prefix)) return undefined;
  return { option: error.field.slice(prefix.length), message: error.message };
}

export function AddStep({ draft, operations }: Props): VNode {
  const [open, setOpen] = useState(false);
  function add(op: string): void {
    change(draft, { steps: withStep(draft.steps, newStep(op)) });
    setOpen(false);
  }
  return (
    <>
      <Button onClick={() => setOpen(true)}>Add a step</Button>
      {open && (
        <Dialog title="Add a step" onClose={() => setOpen(false)}>
          <div class="step-choices">
            {TOOLS.map(({ op }) => {
              const obstacle = obstacleTo(op, operations);
              return (
                <button key={op} type="button" class="tool-link" disabled={Boolean(obstacle)} onClick={() => add(op)}>
                  <span>
                    <strong>{stepName(op)}</strong> <small>{obstacle?.label ?? operations[op]?.summary}</small>
                  </span>
                </button>
              );
            })}
          </div>
        </Dialog>
      )}
    </>
  );
}

export function StepList({ draft, operations, error }: Props & { error?: ApiError }): VNode {
  const { steps } = draft;
  const reorder = useReorder(steps, (moved) => change(draft, { steps: moved }), "column");
  return (
    <>
      {steps.map((step, index) => {
        const title = stepName(step.op);
        const { picks } = toolFor(step.op);
        const { options = [] } = operations[step.op] ?? {};
        const obstacle = obstacleTo(step.op, operations);
        const fault = faultOfStep(error, index);
        const hasField = options.some(({ key }) => key === fault?.option);
        const followsSplit = steps.slice(0, index).some(({ op }) => op === "split");
        const heading = steps.length > 1 ? `${index + 1}. ${title}` : title;
        const remove = (): void => change(draft, { steps: steps.toSpliced(index, 1) });
        return (
          <section key={step.key} class="tool-step" aria-label={heading}>
            <header class="card-head">
              <h2>{heading}</h2>
              <div class="row">
                {picks && !obstacle && !followsSplit && <PagePicker draft={draft} index={index} picks={picks} />}
                {steps.length > 1 && (
                  <div class="file-actions">
                    {reorder.buttons(index, `step ${title}`)}
                    <Button kind="quiet" aria-label={`Remove step ${title}`} onClick={remove}>
                      Remove
                    </Button>
                  </div>
                )}
              </div>
            </header>
            {picks && followsSplit && (
              <p class="muted hint">No thumbnails after a split: this step is done to each part.</p>
            )}
            {fault && !hasField && <Notice tone="bad">{fault.message}</Notice>}
            {obstacle ? (
              <Notice tone="warn">
                <Obstacle op={step.op} operations={operations} />
              </Notice>
            ) : (
              <StepForm draft={draft} step={step} options={options} fault={fault} />
            )}
          </section>
        );
      })}
      {reorder.status}
    </>
  );
}
