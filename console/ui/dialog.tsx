import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./controls";

type Props = { title: string; onClose(): void; children?: ComponentChildren };

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // The browser would focus Close, and a second Enter would then throw away a secret that is shown only once.
    const find = (selector: string): HTMLElement | null | undefined => dialog.current?.querySelector(selector);
    (find("[autofocus], input, select, textarea") ?? find(".copy-box button"))?.focus();
    // The browser gives the focus back when a dialog closes, but not when it is removed.
    return () =>
      queueMicrotask(() => {
        if (opener instanceof HTMLElement && opener.isConnected) opener.focus();
        else document.querySelector("main")?.focus({ preventScroll: true });
      });
  }, []);
  return (
    <dialog ref={dialog} class="dialog" aria-labelledby={id} onClose={onClose}>
      <header class="dialog-head">
        <h2 id={id}>{title}</h2>
        <Button kind="quiet" aria-label="Close" onClick={onClose}>
          <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d="M3.5 3.5l9 9m0-9l-9 9" />
          </svg>
        </Button>
      </header>
      <div class="stack">{children}</div>
    </dialog>
  );
}
