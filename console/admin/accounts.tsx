import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Tier, TierLimits } from "../../src/core/tiers";
import { api } from "../api";
import { useMe } from "../session";
import { Badge, Button, Card, Empty, Failure, formatBytes, Loading, Table, useLoad } from "../ui";
import { type Account, CreateDialog, EditDialog, type Invitation, LinkDialog, ResetDialog } from "./account-dialogs";
import { CancelJobsDialog } from "./cancel-dialogs";
import { TIER_NAMES, TierTable } from "./tiers";

const SEARCH_FROM = 10;

type Listing = { items: Account[]; tiers: Record<Tier, TierLimits>; passwords: boolean };
type Open =
  { kind: "create" } | { kind: "edit" | "reset" | "cancel"; account: Account } | ({ kind: "link" } & Invitation);

function Status({ disabled, has_password, uses_password, subject }: Account): VNode {
  if (disabled) return <Badge tone="bad">Disabled</Badge>;
  if (subject && !uses_password) return <Badge tone="good">Single sign-on</Badge>;
  return has_password && uses_password ? <Badge tone="good">Active</Badge> : <Badge tone="neutral">No password</Badge>;
}

type RowProps = { account: Account; isSelf: boolean; open(dialog: Open): void };

function Row({ account, isSelf, open }: RowProps): VNode {
  const { name } = account;
  return (
    <tr>
      <td class="admin-name">
        <strong>{name}</strong> {account.admin && <Badge tone="neutral">Admin</Badge>}{" "}
        {isSelf && <span class="muted">you</span>}
      </td>
      <td>{TIER_NAMES[account.tier]}</td>
      <td>
        <Status {...account} />
      </td>
      <td class="admin-time">{formatBytes(account.stored_bytes)}</td>
      <td>
        <div class="row">
          {!isSelf && !account.disabled && account.uses_password && (
            <Button
              kind="quiet"
              aria-label={`Reset password of ${name}`}
              onClick={() => open({ kind: "reset", account })}
            >
              Reset password
            </Button>
          )}
          {!account.disabled && (
            <Button
              kind="quiet"
              aria-label={`Cancel jobs of ${name}`}
              onClick={() => open({ kind: "cancel", account })}
            >
              Cancel jobs
            </Button>
          )}
          <Button kind="quiet" aria-label={`Edit ${name}`} onClick={() => open({ kind: "edit", account })}>
            Edit
          </Button>
        </div>
      </td>
    </tr>
  );
}

export function Accounts(): VNode {
  const me = useMe().account;
  const { data, error, reload } = useLoad(() => api<Listing>("GET", "admin/accounts"), []);
  const [dialog, open] = useState<Open>();
  const [search, setSearch] = useState("");
  if (!data) return error ? <Failure error={error} retry={reload} /> : <Loading />;

  function onClose(): void {
    open(undefined);
    reload();
  }
  const onLink = ({ name, link }: Invitation): void => open({ kind: "link", name, link });
  const shown = data.items.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const create = data.passwords && (
    <Button kind="primary" onClick={() => open({ kind: "create" })}>
      New account
    </Button>
  );
  return (
    <>
      <Card title="Accounts" actions={create}>
        <div class="stack">
          {error && <Failure error={error} retry={reload} />}
          {data.items.length >= SEARCH_FROM && (
            <input
              type="search"
              aria-label="Find an account"
              placeholder="Find an account"
              onInput={({ currentTarget }) => setSearch(currentTarget.value)}
            />
          )}
          {shown.length === 0 ? (
            <Empty title="No account has such a name" />
          ) : (
            <Table head={["Name", "Tier", "Status", "Stored", ""]}>
              {shown.map((account) => (
                <Row key={account.id} account={account} isSelf={account.id === me.id} open={open} />
              ))}
            </Table>
          )}
        </div>
      </Card>
      <TierTable tiers={data.tiers} />
      {dialog?.kind === "create" && <CreateDialog onLink={onLink} onClose={onClose} />}
      {dialog?.kind === "edit" && (
        <EditDialog account={dialog.account} isSelf={dialog.account.id === me.id} onClose={onClose} />
      )}
      {dialog?.kind === "reset" && <ResetDialog account={dialog.account} onLink={onLink} onClose={onClose} />}
      {dialog?.kind === "cancel" && <CancelJobsDialog account={dialog.account} onClose={onClose} />}
      {dialog?.kind === "link" && <LinkDialog name={dialog.name} link={dialog.link} onClose={onClose} />}
    </>
  );
}
