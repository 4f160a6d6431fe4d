import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { AccountPage } from "./account/account";
import { Entrance, SetPasswordPage, SignInPage } from "./account/entrance";
import { KeysPage } from "./account/keys";
import { AdminPage } from "./admin";
import { api, authorize } from "./api";
import { ConvertPage } from "./convert";
import { useFollowSession } from "./follow-session";
import { HistoryPage } from "./history";
import { type Route, useRoute } from "./route";
import { MeContext, type Session, useMe } from "./session";
import { Shell } from "./shell";
import { ToolsPage } from "./tools";
import { Card, Empty, Failure, Loading, Page, useLoad } from "./ui";

function DeadEnd({ title, reason }: { title: string; reason: string }): VNode {
  return (
    <Page title={title}>
      <Card>
        <Empty title={reason}>
          <a href="#/convert">Convert files</a>
        </Empty>
      </Card>
    </Page>
  );
}

function CurrentPage({ route, onSession }: { route: Route; onSession(session: Session | null): void }): VNode {
  const { account } = useMe();
  switch (route.page) {
    case "convert":
      return <ConvertPage />;
    case "tools":
      return <ToolsPage section={route.section} />;
    case "history":
      return <HistoryPage />;
    case "keys":
      return <KeysPage />;
    case "account":
      return <AccountPage onSession={onSession} />;
    case "admin":
      if (account.admin) return <AdminPage section={route.section} />;
      return <DeadEnd title="Admins only" reason="Your account is not an admin" />;
    default:
      return <DeadEnd title="Not found" reason="There is no page at this address" />;
  }
}

export function App(): VNode {
  const route = useRoute();
  const [{ session, ended }, setState] = useState<{ session?: Session | null; ended?: boolean }>({});

  function adopt(next: Session | null, ended = false): void {
    authorize(next?.csrf_token ?? "", next ? recheck : undefined);
    setState({ session: next, ended });
  }

  async function check(hadSession: boolean): Promise<void> {
    const answer = await api<Session | { account: null }>("GET", "session");
    adopt(answer.account ? answer : null, hadSession);
  }

  function recheck(): void {
    authorize("");
    check(true).catch(() => adopt(null, true));
  }

  const { error, reload } = useLoad(() => check(false), []);
  useFollowSession(session, adopt);

  if (session === undefined) {
    if (!error) return <Loading />;
    return (
      <Entrance title="Not available">
        <Failure error={error} retry={reload} />
      </Entrance>
    );
  }
  if (route.page === "setup") {
    const token = route.query.get("token") ?? "";
    return <SetPasswordPage key={token} token={token} onSession={adopt} />;
  }
  if (!session) return <SignInPage ended={ended} onSession={adopt} />;
  return (
    <MeContext.Provider key={session.account.id} value={session}>
      <Shell page={route.page}>
        <CurrentPage route={route} onSession={adopt} />
      </Shell>
    </MeContext.Provider>
  );
}
