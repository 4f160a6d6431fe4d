import type { ComponentChildren, VNode } from "preact";
import { Message } from "../wording";
import { Button } from "./controls";

export type Tone = "neutral" | "good" | "bad" | "busy" | "warn";
type Toned = { tone: Tone; children?: ComponentChildren };

export function Badge({ tone, children }: Toned): VNode {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

export function Notice({ tone, children }: Toned): VNode {
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {typeof children === "string" ? <Message text={children} /> : children}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
        <path d="M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 2.5h5L16 13h5" />
      </svg>
      <p class="empty-title">{title}</p>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export function Loading(): VNode {
  return (
    <div class="loading muted" role="status">
      Loading…
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => void }): VNode {
  return (
    <Notice tone="bad">
      <div class="row spread">
        <span>
          <Message text={error instanceof Error ? error.message : String(error)} />
        </span>
        {retry && <Button onClick={() => retry()}>Try again</Button>}
      </div>
    </Notice>
  );
}
