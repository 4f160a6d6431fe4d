import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiError, api } from "../api";
import type { Conversion } from "../convert/records";
import { messageOf, needsPassword } from "../convert/wording";
import { Button, Dialog, Field, Notice } from "../ui";

const PASSWORD_LABELS: Record<string, string> = {
  input_password: "Password that opens the file",
  password: "Password for the result",
};

function explain(error: unknown): string {
  const gone = error instanceof ApiError && error.field === "input_file_id";
  return gone
    ? "The original file has been deleted or has expired. Add it again on the Convert page."
    : messageOf(error);
}

export function RetryButton({ conversion, onQueued }: { conversion: Conversion; onQueued(): void }): VNode {
  const [passwords, setPasswords] = useState<Record<string, string>>({});
  const [problem, setProblem] = useState("");
  const [busy, setBusy] = useState(false);
  const asked = Object.keys(passwords);

  function close(): void {
    setPasswords({});
    setProblem("");
  }

  async function retry(event?: Event): Promise<void> {
    event?.preventDefault();
    setBusy(true);
    setProblem("");
    try {
      await api("POST", `conversions/${conversion.id}/retry`, { options: passwords });
      close();
      onQueued();
    } catch (error) {
      // Passwords are erased when a conversion ends, and the server asks for the missing ones one at a time.
      const field = error instanceof ApiError && error.code === "invalid_request" ? error.field : undefined;
      const key = field?.match(/^options\.(\w+)$/)?.[1];
      if (key && !asked.includes(key)) setPasswords({ ...passwords, [key]: "" });
      else setProblem(explain(error));
    }
    setBusy(false);
  }

  return (
    <>
      <Button
        busy={busy}
        aria-label={`Retry ${conversion.input_name}`}
        onClick={() => (needsPassword(conversion) ? setPasswords({ input_password: "" }) : retry())}
      >
        Retry
      </Button>
      {(asked.length > 0 || problem) && (
        <Dialog title={`Retry ${conversion.input_name}`} onClose={close}>
          <form class="stack" onSubmit={retry}>
            {asked.length > 0 && <p class="muted">Passwords are not kept after a conversion ends.</p>}
            {asked.map((key) => (
              <Field key={key} label={PASSWORD_LABELS[key] ?? key}>
                <input
                  type="password"
                  autocomplete="new-password"
                  required
                  value={passwords[key]}
                  onInput={(event) => setPasswords({ ...passwords, [key]: event.currentTarget.value })}
                />
              </Field>
            ))}
            {problem && <Notice tone="bad">{problem}</Notice>}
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
