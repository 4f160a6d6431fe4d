import { useEffect } from "preact/hooks";
import { api } from "./api";
import type { Session } from "./session";

const EVERY_MS = 10_000;

/**
 * Calls `onChange` when the account's tier, limits or admin flag have changed. It asks at intervals while the tab is
 * visible, and at once when the user comes back to the tab or opens another page.
 */
export function useFollowSession(session: Session | null | undefined, onChange: (session: Session) => void): void {
  useEffect(() => {
    if (!session) return;
    const stopped = new AbortController();
    const { signal } = stopped;

    async function ask(): Promise<void> {
      if (document.hidden) return;
      const answer = await api<Session | { account: null }>("GET", "session").catch(() => undefined);
      // An outage or an ended session is left for the user's next action to report, so that the page stays as it is.
      if (signal.aborted || !answer?.account) return;
      if (JSON.stringify(answer) !== JSON.stringify(session)) onChange(answer);
    }

    const timer = setInterval(ask, EVERY_MS);
    for (const event of ["focus", "visibilitychange", "hashchange"]) addEventListener(event, ask, { signal });
    return () => {
      clearInterval(timer);
      stopped.abort();
    };
  }, [session]);
}
