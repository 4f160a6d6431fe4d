import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api";
import type { Session } from "../session";
import { Brand } from "../shell";
import { Button, Card, Failure, Field, Loading, Notice, useAction, useLoad } from "../ui";
import { useTitle } from "../ui/layout";
import { Form, NewPassword } from "./form";
import { SignOnButton, useSignOnFailure } from "./single-sign-on";

type Opening = { onSession(session: Session): void };
type EntranceProps = { title: string; footer?: ComponentChildren; children: ComponentChildren };
type Methods = { passwords: boolean; provider: string | null };
type Link = { account: string; sets_password: boolean };

/** The frame of the pages that need no session. */
export function Entrance({ title, footer, children }: EntranceProps): VNode {
  const main = useRef<HTMLElement>(null);
  useTitle(title);
  useLayoutEffect(() => main.current?.querySelector<HTMLElement>("input:not([hidden]), button")?.focus(), []);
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

/** Stands in for a page until the server has said what it should show. */
function Waiting({ error, retry }: { error: Error | undefined; retry(): void }): VNode {
  if (!error) return <Loading />;
  return (
    <Entrance title="Not available">
      <Failure error={error} retry={retry} />
    </Entrance>
  );
}

type PasswordFormProps = Opening & { isOnlyWay: boolean; onStart(): void };

function PasswordForm({ isOnlyWay, onStart, onSession }: PasswordFormProps): VNode {
  const { busy, error, run } = useAction();

  async function signIn(values: Record<string, unknown>): Promise<void> {
    onStart();
    onSession(await api("POST", "session", values));
  }

  return (
    <Form onSubmit={(values) => run(() => signIn(values))}>
      {error && <Failure error={error} />}
      <Field label="Name">
        <input name="name" autocomplete="username" autocapitalize="none" spellcheck={false} required />
      </Field>
      <Field label="Password">
        <input name="password" type="password" autocomplete="current-password" required />
      </Field>
      <Button kind={isOnlyWay ? "primary" : undefined} type="submit" busy={busy}>
        Sign in
      </Button>
    </Form>
  );
}

export function SignInPage({ ended, onSession }: Opening & { ended?: boolean }): VNode {
  const { data: methods, error, reload } = useLoad(() => api<Methods>("GET", "sign-in-methods"), []);
  const failure = useSignOnFailure();
  const [hasTried, setHasTried] = useState(false);
  if (!methods) return <Waiting error={error} retry={reload} />;

  const { passwords, provider } = methods;
  const onStart = (): void => setHasTried(true);
  const footer = passwords && (
    <>
      No password, or forgot it? Ask an admin for a link. On the server, this prints one:
      <code>convertd account reset-password NAME</code>
    </>
  );
  return (
    <Entrance title="Sign in" footer={footer}>
      <div class="stack">
        {!hasTried && failure && <Notice tone="bad">{failure}</Notice>}
        {!hasTried && ended && <Notice tone="neutral">Your session has ended.</Notice>}
        {provider && <SignOnButton provider={provider} onStart={onStart} />}
        {provider && passwords && <p class="entrance-or muted">or</p>}
        {passwords && <PasswordForm isOnlyWay={!provider} onStart={onStart} onSession={onSession} />}
      </div>
    </Entrance>
  );
}

function DeadLink({ reason }: { reason: string }): VNode {
  return (
    <Entrance title="This link does not work" footer={<a href="#/convert">Go to the console</a>}>
      <Notice tone="bad">{reason}</Notice>
    </Entrance>
  );
}

function LinkForm({ link, token, onSession }: Opening & { link: Link; token: string }): VNode {
  const { busy, error, run } = useAction();
  const { account, sets_password: setsPassword } = link;

  async function redeem(values: Record<string, unknown>): Promise<void> {
    onSession(await api("POST", "setup", { ...values, token }));
    // The history entry is replaced, so that Back does not return to a link that has been used.
    location.replace("#/convert");
  }

  const footer = setsPassword && <a href="#/convert">I already have a password</a>;
  return (
    <Entrance title={setsPassword ? "Choose a password" : "Sign in"} footer={footer}>
      <Form onSubmit={(values) => run(() => redeem(values))}>
        <p class="muted">
          This link works once, and signs you in as <strong>{account}</strong>.
        </p>
        {error && <Failure error={error} />}
        {/* Tells a password manager which name to save the password under. */}
        <input hidden readOnly autocomplete="username" defaultValue={account} />
        {setsPassword && <NewPassword />}
        <Button kind="primary" type="submit" busy={busy}>
          {setsPassword ? "Set password" : "Sign in"}
        </Button>
      </Form>
    </Entrance>
  );
}

function CheckedLink({ token, onSession }: Opening & { token: string }): VNode {
  const { data, error, reload } = useLoad(() => api<{ link: Link | null }>("POST", "setup/check", { token }), [token]);
  if (!data) return <Waiting error={error} retry={reload} />;
  if (!data.link) return <DeadLink reason="This link has been used or has expired. Ask an admin for a new one." />;
  return <LinkForm link={data.link} token={token} onSession={onSession} />;
}

export function SetPasswordPage({ token, onSession }: Opening & { token: string }): VNode {
  if (token) return <CheckedLink token={token} onSession={onSession} />;
  return <DeadLink reason="This link is incomplete. Copy the whole of it, or ask an admin for a new one." />;
}
