import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { HistoryEntry } from "../../src/core/history";
import { ApiError, api } from "../api";
import { isLockedOut } from "../files/wording";
import { Button, Dialog, Failure, Field, useAction } from "../ui";
import { optionLabel } from "../wording";
import { describeStep, inputsBlamed, pathOf, titleOf } from "./entry";

const SECRET_LABELS: Record<string, string> = {
  input_password: "Password that opens the file",
  password: "Password for the result",
};

/** `key` is an option of a conversion, or a path in a job, such as `steps[1].password`. */
function labelOf({ inputs, steps }: HistoryEntry, key: string): string {
  const [, list, position, option = key] = /^(inputs|steps)\[(\d+)\]\.(\w+)$/.exec(key) ?? [];
  const index = Number(position);
  if (list === "inputs") return `Password that opens ${inputs.first[index]?.filename ?? `input ${index + 1}`}`;
  const label = SECRET_LABELS[option] ?? optionLabel(option);
  const step = steps[index];
  return step && steps.length > 1 ? `${label} (step ${index + 1}, ${describeStep(step)})` : label;
}

/** The passwords of the inputs that may have been found locked. */
function keysOfLocked(entry: HistoryEntry): string[] {
  if (!isLockedOut(entry)) return [];
  if (entry.kind === "conversion") return ["input_password"];
  if (entry.passwords.some((key) => key.endsWith(".input_password"))) return [];
  const blamed = inputsBlamed(entry);
  const positions = blamed.length > 0 ? blamed : [...entry.inputs.first.keys()];
  return positions.map((position) => `inputs[${position}].password`);
}

function explain(error: Error): Error {
  const isGone = error instanceof ApiError && error.code === "not_found" && error.field;
  return isGone ? new Error("An original file has been deleted or has expired. Add it again to convert it.") : error;
}

export function RetryButton({ entry, onQueued }: { entry: HistoryEntry; onQueued(): void }): VNode {
  const [open, setOpen] = useState(false);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const { busy, error, run } = useAction();
  const locked = keysOfLocked(entry);
  const asked = [...new Set([...locked, ...entry.passwords])];
  const title = `Retry ${titleOf(entry)}`;

  function close(): void {
    setOpen(false);
    setTyped({});
  }

  async function retry(): Promise<void> {
    const given = Object.fromEntries(Object.entries(typed).filter(([, value]) => value !== ""));
    try {
      await api("POST", `${pathOf(entry)}/retry`, entry.kind === "job" ? { passwords: given } : { options: given });
    } catch (refusal) {
      setOpen(true);
      throw refusal;
    }
    close();
    onQueued();
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (!busy) void run(retry);
  }

  return (
    <>
      <Button busy={busy} aria-label={title} onClick={asked.length > 0 ? () => setOpen(true) : submit}>
        Retry
      </Button>
      {open && (
        <Dialog title={title} onClose={close}>
          <form class="stack" onSubmit={submit}>
            {asked.length > 0 && <p class="muted">Passwords are not kept after a job ends.</p>}
            {asked.map((key) => (
              <Field key={key} label={labelOf(entry, key)}>
                <input
                  type="password"
                  autocomplete="new-password"
                  required={locked.length === 1 || entry.passwords.includes(key)}
                  value={typed[key] ?? ""}
                  onInput={(event) => setTyped({ ...typed, [key]: event.currentTarget.value })}
                />
              </Field>
            ))}
            {error && <Failure error={explain(error)} />}
            <div class="row end">
              <Button onClick={close}>Cancel</Button>
              <Button kind="primary" type="submit" busy={busy}>
                Retry
              </Button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
