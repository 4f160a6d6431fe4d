import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { SignOnFailure } from "../../src/core/identity";
import { api } from "../api";
import { Button, Failure, useAction } from "../ui";

const FAILURES: Record<SignOnFailure, string> = {
  expired: "That sign-in took too long, or began in another browser or at another address. Try again.",
  denied: "The sign-in was cancelled, or the provider does not let you use this service.",
  not_in_group: "You are in none of the groups that may use this service. Ask an admin.",
  disabled: "Your account is disabled. Ask an admin.",
  throttled: "Too many sign-ins have failed. Try again in a minute.",
  unavailable: "The provider could not confirm who you are. Try again, or ask an admin to look at the server's log.",
};

const FAILURE_IN_ADDRESS = /[?&]sign_on_failure=(\w+)$/;

/** The page that was asked for, without the failure that the server added to its address. */
function wantedPage(): string {
  return location.hash.replace(FAILURE_IN_ADDRESS, "");
}

/** Why the provider's sign-in just failed, if it did. A reload does not show it again. */
export function useSignOnFailure(): string | undefined {
  const [code = ""] = useState(() => FAILURE_IN_ADDRESS.exec(location.hash)?.[1]);
  useEffect(() => {
    if (code) history.replaceState(null, "", wantedPage());
  }, [code]);
  return Object.hasOwn(FAILURES, code) ? FAILURES[code as SignOnFailure] : undefined;
}

export function SignOnButton({ provider, onStart }: { provider: string; onStart(): void }): VNode {
  const { busy, error, run } = useAction();

  async function start(): Promise<void> {
    onStart();
    const { url } = await api<{ url: string }>("POST", "oidc/start", { page: wantedPage() });
    location.assign(url);
  }

  return (
    <>
      {error && <Failure error={error} />}
      <Button kind="primary" busy={busy} onClick={() => run(start)}>
        Sign in with {provider}
      </Button>
    </>
  );
}
