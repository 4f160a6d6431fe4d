import type { VNode } from "preact";
import { counted } from "../files/wording";
import { Button, Notice } from "../ui";
import { Message } from "../wording";
import { sync } from "./sync";
import { retryUploads } from "./uploads";
import { type Workspace, withUpload } from "./workspace";

/** Says what has not reached the server, and offers to send it again. */
export function Troubles({ workspace }: { workspace: Workspace }): VNode | null {
  const { syncProblem } = workspace;
  const stalled = withUpload(workspace, "stalled");
  if (!syncProblem && stalled.length === 0) return null;
  function retry(): void {
    retryUploads(workspace, stalled);
    void sync(workspace);
  }
  return (
    <Notice tone="warn">
      <div class="row spread">
        <span>
          {stalled.length > 0 && `${counted(stalled.length, "file")} could not be uploaded. `}
          {syncProblem && <Message text={`This page is not up to date, and keeps trying. ${syncProblem}`} />}
        </span>
        <Button onClick={retry}>Retry now</Button>
      </div>
    </Notice>
  );
}
