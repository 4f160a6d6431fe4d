import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../api";
import type { Session } from "../session";
import { Brand } from "../shell";
import { Button, Card, Failure, Field, Notice, useAction } from "../ui";
import { useTitle } from "../ui/layout";
import { Form, NewPassword } from "./form";

type Opening = { onSession(session: Session): void };
type EntranceProps = { title: string; footer?: ComponentChildren; children: ComponentChildren };

/** The frame of the pages that need no session. */
export function Entrance({ title, footer, children }: EntranceProps): VNode {
  const main = useRef<HTMLElement>(null);
  useTitle(title);
  useLayoutEffect(() => main.current?.querySelector("input")?.focus(), []);
  return (
    <main class="entrance" ref={main}>
      <Brand />
      <Card>
        <h1>{title}</h1>
        {children}
      </Card>
      {footer && <p class="muted">{footer}</p>}
    </main>
  );
}

export function SignInPage({ ended, onSession }: Opening & { ended?: boolean }): VNode {
  const { busy, error, run } = useAction();
  const footer = (
    <>
      No password, or forgot it? Ask an admin for a link. On the server, this prints one:
      <code>convertd account reset-password NAME</code>
    </>
  );
  return (
    <Entrance title="Sign in" footer={footer}>
      <Form onSubmit={(values) => run(async () => onSession(await api("POST", "session", values)))}>
        {error ? <Failure error={error} /> : ended && <Notice tone="neutral">Your session has ended.</Notice>}
        <Field label="Name">
          <input name="name" autocomplete="username" autocapitalize="none" spellcheck={false} required />
        </Field>
        <Field label="Password">
          <input name="password" type="password" autocomplete="current-password" required />
        </Field>
        <Button kind="primary" type="submit" busy={busy}>
          Sign in
        </Button>
      </Form>
    </Entrance>
  );
}

export function SetPasswordPage({ token, onSession }: Opening & { token: string }): VNode {
  const { busy, error, run } = useAction();

  async function redeem(values: Record<string, unknown>): Promise<void> {
    onSession(await api("POST", "setup", { ...values, token }));
    // The history entry is replaced, so that Back does not return to a link that has been used.
    location.replace("#/convert");
  }

  return (
    <Entrance title="Choose a password" footer={<a href="#/convert">I already have a password</a>}>
      {token ? (
        <Form onSubmit={(values) => run(() => redeem(values))}>
          {error ? <Failure error={error} /> : <p class="muted">This link works once, and signs you in.</p>}
          <NewPassword />
          <Button kind="primary" type="submit" busy={busy}>
            Set password
          </Button>
        </Form>
      ) : (
        <Notice tone="bad">This link is incomplete. Copy the whole of it, or ask an admin for a new one.</Notice>
      )}
    </Entrance>
  );
}
