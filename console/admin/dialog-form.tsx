import type { ComponentChildren, VNode } from "preact";
import { Button, Failure, useAction } from "../ui";

type FormProps = {
  action: string;
  /** The word on the button that changes nothing. */
  dismiss?: string;
  kind?: "primary" | "danger";
  submit(fields: FormData): Promise<void>;
  onClose(): void;
  children: ComponentChildren;
};

export function DialogForm({
  action,
  dismiss = "Cancel",
  kind = "primary",
  submit,
  onClose,
  children,
}: FormProps): VNode {
  const { busy, error, run } = useAction();
  function onSubmit(event: Event): void {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    if (!busy) void run(() => submit(fields));
  }
  return (
    <form class="stack" onSubmit={onSubmit}>
      {children}
      {error && <Failure error={error} />}
      <div class="row end">
        <Button onClick={onClose}>{dismiss}</Button>
        <Button type="submit" kind={kind} busy={busy}>
          {action}
        </Button>
      </div>
    </form>
  );
}
