import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiError, api } from "../api";
import { type Limits, type Session, useMe } from "../session";
import { Badge, Button, Card, Failure, Field, formatBytes, Notice, Page, useAction } from "../ui";
import { Form, NewPassword } from "./form";

type Props = { onSession(session: Session | null): void };

function limitRows(limits: Limits): [string, string][] {
  const size = (megabytes: number): string => formatBytes(megabytes * 2 ** 20);
  const count = (amount: number): string => (amount ? amount.toLocaleString() : "No limit");
  const hours = limits.retention_hours;
  const [value, unit] = hours > 24 && hours % 24 === 0 ? [hours / 24, "day"] : [hours, "hour"];
  return [
    ["Largest file", size(limits.max_file_mb)],
    ["Files in one bulk request", limits.bulk_max.toLocaleString()],
    ["Conversions a minute", count(limits.conversions_per_minute)],
    ["Conversions a day", count(limits.daily_conversions)],
    ["Storage", limits.max_stored_mb ? size(limits.max_stored_mb) : "No limit"],
    ["Files are kept for", value.toLocaleString("en", { style: "unit", unit, unitDisplay: "long" })],
    ["API access", limits.api_access ? "Yes" : "No"],
  ];
}

function ChangePassword({ onSession }: Props): VNode {
  const { account } = useMe();
  const { busy, error, run } = useAction();
  const [changed, setChanged] = useState(false);
  const field = error instanceof ApiError ? error.field : undefined;
  const errorOf = (name: string): string | undefined => (field === name ? error?.message : undefined);

  async function change(values: Record<string, unknown>, form: HTMLFormElement): Promise<void> {
    setChanged(false);
    onSession(await api("POST", "me/password", values));
    form.reset();
    setChanged(true);
  }

  return (
    <Form onSubmit={(values, form) => run(() => change(values, form))}>
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autocomplete="username" defaultValue={account.name} />
      <Field label="Current password" error={errorOf("current_password")}>
        <input name="current_password" type="password" autocomplete="current-password" required />
      </Field>
      <NewPassword error={errorOf("password")} />
      {error && !field && <Failure error={error} />}
      {changed && <Notice tone="good">Your password is changed, and your other sessions have ended.</Notice>}
      <div class="row">
        <Button kind="primary" type="submit" busy={busy}>
          Change password
        </Button>
      </div>
    </Form>
  );
}

export function AccountPage({ onSession }: Props): VNode {
  const { account, limits, uses_password } = useMe();
  const { busy, error, run } = useAction();

  async function signOut(): Promise<void> {
    await api("DELETE", "session");
    // The page is loaded afresh, so that the next person at this browser finds nothing of this account in memory.
    history.replaceState(null, "", "#/convert");
    location.reload();
  }

  return (
    <Page
      title="Account"
      lead={`Signed in as ${account.name}${account.admin ? ", with admin rights" : ""}.`}
      actions={
        <Button busy={busy} onClick={() => run(signOut)}>
          Sign out
        </Button>
      }
    >
      {error && <Failure error={error} />}
      <div class="halves">
        <Card title="Limits" actions={<Badge tone="neutral">{account.tier} tier</Badge>}>
          <dl class="account-limits">
            {limitRows(limits).map(([name, value]) => (
              <div key={name}>
                <dt class="muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </Card>
        <Card title="Password">
          {uses_password ? (
            <ChangePassword onSession={onSession} />
          ) : (
            <p class="muted">This account has no password here. It uses single sign-on.</p>
          )}
        </Card>
      </div>
    </Page>
  );
}
