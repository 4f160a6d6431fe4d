import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { api, csrfHeaders } from "../api";
import { DropZone } from "../files/drop-zone";
import { counted } from "../files/wording";
import { useMe } from "../session";
import { ToolLinks } from "../tools/links";
import { Failure, Loading, Page, useLoad } from "../ui";
import { Drafts } from "./drafts";
import type { Matrix } from "./records";
import { Results } from "./results";
import { openBatch } from "./sync";
import { Troubles } from "./troubles";
import { addFiles, retryUploads } from "./uploads";
import { useWorkspace, withUpload } from "./workspace";
import "./convert.css";
import "./settings.css";

export function ConvertPage(): VNode {
  const { account, limits } = useMe();
  const workspace = useWorkspace(account.id);
  workspace.hasDailyLimit = limits.daily_conversions > 0;
  const formats = useLoad(() => api<{ formats: Matrix }>("GET", "formats"), [account.tier]);
  // A new token means a new sign-in, after which what the old session could not send goes by itself.
  const token = csrfHeaders()["X-CSRF-Token"];
  useEffect(() => {
    retryUploads(workspace, withUpload(workspace, "stalled"));
    return openBatch(workspace);
  }, [workspace, token]);

  const drafts = workspace.items.filter(({ stage }) => stage === "draft");
  const results = workspace.items.filter(({ stage }) => stage !== "draft");
  const hours = limits.retention_hours;
  const kept = hours > 24 && hours % 24 === 0 ? counted(hours / 24, "day") : counted(hours, "hour");
  const daily = limits.daily_conversions > 0 ? ` ${counted(limits.daily_conversions, "conversion")} a day.` : "";
  return (
    <Page title="Convert" lead="Images, audio, video, documents and archives.">
      <DropZone
        compact={workspace.items.length > 0}
        hint={`Up to ${limits.max_file_mb} MB each, kept for ${kept}.${daily}`}
        onFiles={(files) => addFiles(workspace, files, limits.max_file_mb)}
      />
      {formats.error && <Failure error={formats.error} retry={formats.reload} />}
      <Troubles workspace={workspace} />
      {drafts.length > 0 &&
        (formats.data ? (
          <Drafts workspace={workspace} items={drafts} matrix={formats.data.formats} />
        ) : (
          !formats.error && <Loading />
        ))}
      {results.length > 0 && <Results workspace={workspace} items={results} />}
      <ToolLinks />
    </Page>
  );
}
