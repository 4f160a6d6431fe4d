import type { ComponentChildren, ComponentProps, VNode } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Message } from "../wording";

type ButtonProps = ComponentProps<"button"> & { kind?: "primary" | "quiet" | "danger"; busy?: boolean };

/** A busy button ignores clicks, but is not `disabled`, which would drop the keyboard's focus. */
export function Button({ kind, busy, onClick, class: extra, ...props }: ButtonProps): VNode {
  return (
    <button
      type="button"
      {...props}
      class={["button", kind, extra].filter(Boolean).join(" ")}
      aria-busy={busy || undefined}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
    />
  );
}

type FieldProps = { label: string; help?: ComponentChildren; error?: ComponentChildren; children: ComponentChildren };

/** Ties the label, the help and the error to the first control among `children`. */
export function Field({ label, help, error, children }: FieldProps): VNode {
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const control = box.current?.querySelector("input, select, textarea");
    if (!control) return;
    control.id ||= id;
    box.current?.querySelector("label")?.setAttribute("for", control.id);
    control.setAttribute("aria-describedby", `${id}-note`);
    control.setAttribute("aria-invalid", `${Boolean(error)}`);
  });
  return (
    <div class="field" ref={box}>
      <label for={id}>{label}</label>
      {children}
      <div id={`${id}-note`} class="field-note">
        {error && (
          <p class="field-error" role="alert">
            {typeof error === "string" ? <Message text={error} /> : error}
          </p>
        )}
        {help && <p class="muted">{help}</p>}
      </div>
    </div>
  );
}

export function CopyBox({ text, label }: { text: string; label: string }): VNode {
  const code = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState("");
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(""), 2500);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Browsers have no navigator.clipboard on plain HTTP, which is common on a private network.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setOutcome(document.execCommand("copy") ? "Copied" : "Selected. Copy it with your keyboard.");
    }
  }

  return (
    <figure class="copy-box" aria-label={label}>
      <figcaption>
        {label} <span role="status">{outcome}</span>
      </figcaption>
      <div>
        <code ref={code}>{text}</code>
        <Button onClick={copy}>
          Copy<span class="visually-hidden"> {label}</span>
        </Button>
      </div>
    </figure>
  );
}
