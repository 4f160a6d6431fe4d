import type { ComponentChildren, VNode } from "preact";
import { Field } from "../ui";

type Props = { onSubmit(values: Record<string, unknown>, form: HTMLFormElement): void; children: ComponentChildren };

/** Reads the values at submission, since a password manager may fill a field without an event. */
export function Form({ onSubmit, children }: Props): VNode {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)), event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}

export function NewPassword({ error }: { error?: string }): VNode {
  return (
    <Field label="New password" help="At least 10 characters." error={error}>
      <input name="password" type="password" autocomplete="new-password" minLength={10} required />
    </Field>
  );
}
