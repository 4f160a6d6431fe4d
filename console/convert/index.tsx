import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { api, apiUrl } from "../api";
import { useMe } from "../session";
import { ToolLinks } from "../tools/links";
import { Button, Card, Failure, Loading, Notice, Page, useLoad } from "../ui";
import { DropZone } from "./drop-zone";
import { Group } from "./group";
import { convertAll, convertible } from "./orders";
import { followProgress, isUnfinished } from "./progress";
import type { Matrix } from "./records";
import { ResultRow, UploadRow } from "./rows";
import { addFiles } from "./uploads";
import { counted } from "./wording";
import { drop, inStage, useWorkspace, type Workspace } from "./workspace";
import "./convert.css";
import "./rows.css";

/** The most files that one request to `GET downloads` may name. */
const MOST_IN_A_ZIP = 300;

function Uploads({ workspace, matrix }: { workspace: Workspace; matrix: Matrix }): VNode {
  const { account, limits } = useMe();
  const ready = convertible(workspace, matrix);
  const others = inStage(workspace, "picked", "uploading", "refused", "ready").filter((item) => !ready.includes(item));
  const mimes = [...new Set(ready.map(({ file }) => file?.mime_type ?? ""))];
  const uploading = inStage(workspace, "picked", "uploading").length;

  function submit(event: Event): void {
    event.preventDefault();
    void convertAll(workspace, matrix, limits.bulk_max);
  }

  return (
    <Card title="To convert">
      <form class="stack" onSubmit={submit}>
        {mimes.map((mime) => (
          <Group
            key={mime}
            workspace={workspace}
            mime={mime}
            items={ready.filter(({ file }) => file?.mime_type === mime)}
            targets={matrix[mime] ?? {}}
            paid={account.tier !== "free"}
          />
        ))}
        {others.length > 0 && (
          <ul class="file-list">
            {others.map((item) => (
              <UploadRow key={item.key} workspace={workspace} item={item} unsupported={item.stage === "ready"} />
            ))}
          </ul>
        )}
        <div class="row spread">
          <span class="muted" role="status">
            {uploading > 0 && `${counted(uploading, "file")} still uploading`}
          </span>
          <Button kind="primary" type="submit" disabled={ready.length === 0}>
            {ready.length > 0 ? `Convert ${counted(ready.length, "file")}` : "Convert"}
          </Button>
        </div>
      </form>
    </Card>
  );
}

function DownloadAll({ ids }: { ids: string[] }): VNode {
  const starts = ids.map((_, index) => index).filter((index) => index % MOST_IN_A_ZIP === 0);
  return (
    <>
      {starts.map((start) => {
        const part = ids.slice(start, start + MOST_IN_A_ZIP);
        return (
          <a key={start} class="button primary" href={apiUrl(`downloads?ids=${part.join(",")}`)} download>
            {starts.length > 1 ? `Download ${start + 1} to ${start + part.length}` : "Download all"}
          </a>
        );
      })}
    </>
  );
}

function Results({ workspace }: { workspace: Workspace }): VNode {
  const items = inStage(workspace, "ordered", "accepted");
  const finished = items.filter((item) => !isUnfinished(item));
  const ids = items.flatMap(({ conversion }) => conversion?.output?.file_id ?? []);
  const actions = (
    <>
      {finished.length > 0 && (
        <Button kind="quiet" onClick={() => drop(workspace, finished)}>
          Clear
        </Button>
      )}
      {ids.length > 1 && <DownloadAll ids={ids} />}
    </>
  );
  return (
    <Card title="Results" actions={actions}>
      {workspace.pollProblem && <Notice tone="warn">Progress cannot be shown for now. {workspace.pollProblem}</Notice>}
      <ul class="file-list">
        {items.map((item) => (
          <ResultRow key={item.key} workspace={workspace} item={item} />
        ))}
      </ul>
      <p class="results-foot muted" role="status">
        {ids.length} of {items.length} converted
      </p>
    </Card>
  );
}

export function ConvertPage(): VNode {
  const { account, limits } = useMe();
  const workspace = useWorkspace(account.id);
  const formats = useLoad(() => api<{ formats: Matrix }>("GET", "formats"), [account.tier]);
  useEffect(() => void followProgress(workspace), [workspace]);

  const results = inStage(workspace, "ordered", "accepted").length;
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
      {workspace.items.length > results &&
        (formats.data ? (
          <Uploads workspace={workspace} matrix={formats.data.formats} />
        ) : (
          !formats.error && <Loading />
        ))}
      {results > 0 && <Results workspace={workspace} />}
      <ToolLinks />
    </Page>
  );
}
