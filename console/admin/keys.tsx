import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api";
import { Badge, Button, Card, Dialog, Empty, Failure, Field, formatTime, Loading, Table, useLoad } from "../ui";
import { DialogForm } from "./dialog-form";

const MOST_SHOWN = 200;

type Key = {
  prefix: string;
  label: string | null;
  account: string;
  account_disabled: boolean;
  api_access: boolean;
  scopes: string[];
  last_used_at: string | null;
  revoked_at: string | null;
};
type Open = { kind: "label" | "revoke"; apiKey: Key };
type DialogProps = { apiKey: Key; onClose(): void };

function Status({ revoked_at, account_disabled, api_access }: Key): VNode {
  if (revoked_at) return <Badge tone="neutral">Revoked</Badge>;
  if (account_disabled) return <Badge tone="warn">Account disabled</Badge>;
  return api_access ? <Badge tone="good">Active</Badge> : <Badge tone="warn">No API access</Badge>;
}

function LabelDialog({ apiKey, onClose }: DialogProps): VNode {
  const save = (fields: FormData): Promise<void> =>
    api("POST", `admin/keys/${apiKey.prefix}`, { label: fields.get("label") }).then(onClose);
  return (
    <Dialog title={`Label ${apiKey.prefix}…`} onClose={onClose}>
      <DialogForm action="Save" submit={save} onClose={onClose}>
        <Field label="Label" help={`What the key is for. ${apiKey.account} sees it too.`}>
          <input name="label" defaultValue={apiKey.label ?? ""} maxLength={80} autocomplete="off" />
        </Field>
      </DialogForm>
    </Dialog>
  );
}

function RevokeDialog({ apiKey, onClose }: DialogProps): VNode {
  const revoke = (): Promise<void> => api("DELETE", `admin/keys/${apiKey.prefix}`).then(onClose);
  return (
    <Dialog title={`Revoke this key of ${apiKey.account}?`} onClose={onClose}>
      <DialogForm action="Revoke key" kind="danger" submit={revoke} onClose={onClose}>
        <p class="admin-name">
          Anything that uses <code>{apiKey.prefix}…</code> {apiKey.label && `(${apiKey.label}) `}stops working at once.
          This cannot be undone.
        </p>
      </DialogForm>
    </Dialog>
  );
}

function Row({ apiKey, open }: { apiKey: Key; open(dialog: Open): void }): VNode {
  const { prefix, label, account, scopes, last_used_at, revoked_at } = apiKey;
  return (
    <tr>
      <td class="admin-name">{account}</td>
      <td class="admin-name">
        {label && <div>{label}</div>}
        <code>{prefix}…</code>
      </td>
      <td>
        <Status {...apiKey} />
      </td>
      <td class="muted">{scopes.join(", ") || "Read only"}</td>
      <td class="admin-time">{last_used_at ? formatTime(last_used_at) : <span class="muted">Never</span>}</td>
      <td>
        {!revoked_at && (
          <div class="row admin-actions">
            <Button kind="quiet" aria-label={`Label ${prefix}`} onClick={() => open({ kind: "label", apiKey })}>
              Label
            </Button>
            <Button kind="quiet" aria-label={`Revoke ${prefix}`} onClick={() => open({ kind: "revoke", apiKey })}>
              Revoke
            </Button>
          </div>
        )}
      </td>
    </tr>
  );
}

export function Keys(): VNode {
  const { data, error, reload } = useLoad(() => api<{ items: Key[] }>("GET", "admin/keys"), []);
  const [dialog, open] = useState<Open>();
  const [search, setSearch] = useState("");
  if (!data) return error ? <Failure error={error} retry={reload} /> : <Loading />;

  function onClose(): void {
    open(undefined);
    reload();
  }
  const sought = search.trim().toLowerCase();
  const found = data.items.filter(({ account, label, prefix }) =>
    [account, label, prefix].some((text) => text?.toLowerCase().includes(sought)),
  );
  return (
    <Card title="Everyone's keys">
      {error && <Failure error={error} retry={reload} />}
      <input
        type="search"
        aria-label="Find a key"
        placeholder="Find by account, label or prefix"
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      {found.length === 0 ? (
        <Empty title="No key was found" />
      ) : (
        <Table head={["Account", "Key", "Status", "Scopes", "Last used", ""]}>
          {found.slice(0, MOST_SHOWN).map((apiKey) => (
            <Row key={apiKey.prefix} apiKey={apiKey} open={open} />
          ))}
        </Table>
      )}
      {found.length > MOST_SHOWN && (
        <p class="muted">
          These are the newest {MOST_SHOWN} of {found.length.toLocaleString()}.
        </p>
      )}
      {dialog?.kind === "label" && <LabelDialog apiKey={dialog.apiKey} onClose={onClose} />}
      {dialog?.kind === "revoke" && <RevokeDialog apiKey={dialog.apiKey} onClose={onClose} />}
    </Card>
  );
}
