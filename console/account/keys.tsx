import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api";
import { useMe } from "../session";
import {
  Badge,
  Button,
  Card,
  CopyBox,
  Dialog,
  Empty,
  Failure,
  formatTime,
  Loading,
  Notice,
  Page,
  Table,
  useAction,
  useLoad,
} from "../ui";

type Key = {
  id: string;
  prefix: string;
  label: string | null;
  scopes: string[];
  created_at: string;
  last_used_at: string | null;
  revoked_at: string | null;
};

function NewKey({ secret, onClose }: { secret: string; onClose(): void }): VNode {
  const url = new URL("v2/convert", document.baseURI).href;
  const curl = `curl -fsS -H "Authorization: Bearer ${secret}" ${url} -F file=@photo.jpg -F target_format=webp -o photo.webp`;
  return (
    <Dialog title="Your new key" onClose={onClose}>
      <Notice tone="warn">Copy the key now. It is shown only this once.</Notice>
      <CopyBox label="API key" text={secret} />
      <CopyBox label="Example request" text={curl} />
      <div class="row end">
        <Button kind="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}

function Revoke({ apiKey, onClose, onRevoked }: { apiKey: Key; onClose(): void; onRevoked(): void }): VNode {
  const { busy, error, run } = useAction();
  const revoke = (): Promise<void> => api("DELETE", `me/api-keys/${apiKey.id}`).then(onRevoked);
  return (
    <Dialog title="Revoke this key?" onClose={onClose}>
      <p>
        Anything that uses <code>{apiKey.prefix}…</code> stops working at once. This cannot be undone.
      </p>
      {error && <Failure error={error} />}
      <div class="row end">
        <Button autofocus onClick={onClose}>
          Cancel
        </Button>
        <Button kind="danger" busy={busy} onClick={() => run(revoke)}>
          Revoke key
        </Button>
      </div>
    </Dialog>
  );
}

function KeyStatus({ apiKey }: { apiKey: Key }): VNode {
  const { limits } = useMe();
  if (apiKey.revoked_at) return <Badge tone="neutral">Revoked</Badge>;
  return limits.api_access ? <Badge tone="good">Active</Badge> : <Badge tone="warn">No API access</Badge>;
}

function KeyTable({ keys, onRevoke }: { keys: Key[]; onRevoke(key: Key): void }): VNode {
  return (
    <Table head={["Key", "Status", "Scopes", "Created", "Last used", ""]}>
      {keys.map((key) => (
        <tr key={key.id}>
          <td>
            {key.label && <div class="key-label">{key.label}</div>}
            <code>{key.prefix}…</code>
          </td>
          <td>
            <KeyStatus apiKey={key} />
          </td>
          <td class="muted">{key.scopes.join(", ") || "Read only"}</td>
          <td>{formatTime(key.created_at)}</td>
          <td>{key.last_used_at ? formatTime(key.last_used_at) : <span class="muted">Never</span>}</td>
          <td>
            {!key.revoked_at && (
              <Button aria-label={`Revoke ${key.prefix}`} onClick={() => onRevoke(key)}>
                Revoke
              </Button>
            )}
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function KeysPage(): VNode {
  const { account, limits } = useMe();
  const { data, error, loading, reload } = useLoad(() => api<{ items: Key[] }>("GET", "me/api-keys"), []);
  const creating = useAction();
  const [secret, setSecret] = useState<string>();
  const [label, setLabel] = useState("");
  const [chosen, setChosen] = useState<Key>();
  // The dialog goes together with the row's button, so that the focus is not handed to a button about to vanish.
  const revoking = data?.items.find((key) => key.id === chosen?.id && !key.revoked_at);

  async function create(): Promise<void> {
    setSecret((await api<{ key: string }>("POST", "me/api-keys", { label })).key);
    setLabel("");
    reload();
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (!creating.busy) void creating.run(create);
  }

  const createForm = (
    <form class="key-form" onSubmit={submit}>
      <input
        aria-label="Label of the new key"
        placeholder="What it is for (optional)"
        maxLength={80}
        value={label}
        onInput={({ currentTarget }) => setLabel(currentTarget.value)}
      />
      <Button type="submit" kind="primary" busy={creating.busy}>
        Create key
      </Button>
    </form>
  );
  return (
    <Page title="API keys" lead="A key lets a script convert files as you." actions={limits.api_access && createForm}>
      {creating.error && <Failure error={creating.error} />}
      {error && <Failure error={error} retry={reload} />}
      {!limits.api_access && (
        <Card>
          <Empty title={`The ${account.tier} tier has no API access`}>
            You can still <a href="#/convert">convert files here</a>. To use keys, ask an admin to change your tier.
          </Empty>
        </Card>
      )}
      {loading && !data && <Loading />}
      {data?.items.length === 0 && limits.api_access && (
        <Card>
          <Empty title="No keys yet">Create one, and you get a curl line to try it with.</Empty>
        </Card>
      )}
      {data && data.items.length > 0 && (
        <Card>
          <KeyTable keys={data.items} onRevoke={setChosen} />
        </Card>
      )}
      {secret && <NewKey secret={secret} onClose={() => setSecret(undefined)} />}
      {revoking && <Revoke apiKey={revoking} onRevoked={reload} onClose={() => setChosen(undefined)} />}
    </Page>
  );
}
