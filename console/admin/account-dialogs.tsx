import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Tier } from "../../src/core/tiers";
import { api } from "../api";
import { Button, CopyBox, Dialog, Field } from "../ui";
import { DialogForm } from "./dialog-form";
import { TierOptions } from "./tiers";

export type Account = {
  id: string;
  name: string;
  tier: Tier;
  admin: boolean;
  disabled: boolean;
  created_at: string;
  stored_bytes: number;
  has_password: boolean;
  uses_password: boolean;
  /** Who the account is at the sign-in provider. */
  subject: string | null;
};

export type Invitation = { name: string; link: string };

function TierField({ initial }: { initial: Tier }): VNode {
  const [tier, setTier] = useState<string>(initial);
  return (
    <Field label="Tier">
      <select name="tier" value={tier} onChange={({ currentTarget }) => setTier(currentTarget.value)}>
        <TierOptions />
      </select>
    </Field>
  );
}

const FLAGS = {
  admin: ["Admin", "Manages accounts, keys and the queue, and sees the audit log."],
  disabled: ["Disabled", "Is signed out, its keys stop working, and its jobs are cancelled."],
};

function Flag({ name, initial }: { name: keyof typeof FLAGS; initial: boolean }): VNode {
  const [label, help] = FLAGS[name];
  return (
    <label class="admin-flag">
      <input type="checkbox" name={name} defaultChecked={initial} />
      <span>{label}</span>
      <small class="muted">{help}</small>
    </label>
  );
}

type LinkProps = { onLink(invitation: Invitation): void; onClose(): void };

export function CreateDialog({ onLink, onClose }: LinkProps): VNode {
  async function create(fields: FormData): Promise<void> {
    const body = { name: `${fields.get("name")}`.trim(), tier: fields.get("tier"), admin: fields.has("admin") };
    onLink(await api<Invitation>("POST", "admin/accounts", body));
  }
  return (
    <Dialog title="New account" onClose={onClose}>
      <DialogForm action="Create account" submit={create} onClose={onClose}>
        <Field label="Name" help="Letters, digits and . _ @ + -">
          <input name="name" required autofocus maxLength={64} autocomplete="off" autocapitalize="none" />
        </Field>
        <TierField initial="pro" />
        <Flag name="admin" initial={false} />
      </DialogForm>
    </Dialog>
  );
}

type EditProps = { account: Account; isSelf: boolean; onClose(): void };

export function EditDialog({ account, isSelf, onClose }: EditProps): VNode {
  async function save(fields: FormData): Promise<void> {
    const flags = isSelf ? {} : { admin: fields.has("admin"), disabled: fields.has("disabled") };
    // Whatever is sent goes into the audit log, changed or not.
    const changes = Object.entries({ tier: fields.get("tier"), ...flags }).filter(
      ([name, value]) => value !== account[name as keyof Account],
    );
    await api("POST", `admin/accounts/${account.id}`, Object.fromEntries(changes));
    // Other pages show the signed-in account's limits, so a change to that account must reach them too.
    if (isSelf && changes.length > 0) location.reload();
    onClose();
  }
  return (
    <Dialog title={`Edit ${account.name}`} onClose={onClose}>
      <DialogForm action="Save" submit={save} onClose={onClose}>
        {account.subject && (
          <p class="muted">The provider's groups may set the tier and Admin again at each sign-in.</p>
        )}
        <TierField initial={account.tier} />
        {!isSelf && <Flag name="admin" initial={account.admin} />}
        {!isSelf && <Flag name="disabled" initial={account.disabled} />}
      </DialogForm>
    </Dialog>
  );
}

export function ResetDialog({ account, onLink, onClose }: LinkProps & { account: Account }): VNode {
  async function reset(): Promise<void> {
    const { link } = await api<{ link: string }>("POST", `admin/accounts/${account.id}/reset-password`);
    onLink({ name: account.name, link });
  }
  return (
    <Dialog title={`Reset the password of ${account.name}?`} onClose={onClose}>
      <DialogForm action="Reset password" kind="danger" submit={reset} onClose={onClose}>
        <p>
          They are signed out, and their password and any earlier link stop working. You get a new link to pass on.
          Their API keys keep working.
        </p>
      </DialogForm>
    </Dialog>
  );
}

export function LinkDialog({ name, link, onClose }: Invitation & { onClose(): void }): VNode {
  return (
    <Dialog title={`Send this link to ${name}`} onClose={onClose}>
      <div class="stack">
        <p>It lets them set a password. It works once, for a day, and is not shown again.</p>
        <CopyBox text={link} label="One-time link" />
        <div class="row end">
          <Button kind="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
