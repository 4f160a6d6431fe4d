import type { VNode } from "preact";
import { Button, Card, DownloadAll } from "../ui";
import { remove } from "./orders";
import { ResultRow } from "./result-row";
import { isUnfinished, reloadBatch } from "./sync";
import type { Item, Workspace } from "./workspace";

/** The files that have been ordered. */
export function Results({ workspace, items }: { workspace: Workspace; items: Item[] }): VNode {
  const finished = items.filter((item) => !isUnfinished(item));
  const ids = items.flatMap(({ conversion }) => conversion?.output?.file_id ?? []);
  const actions = (
    <>
      {finished.length > 0 && (
        <Button kind="quiet" onClick={() => remove(workspace, finished)}>
          Clear
        </Button>
      )}
      {ids.length > 1 && <DownloadAll ids={ids} onRefused={() => reloadBatch(workspace)} />}
    </>
  );
  return (
    <Card title="Results" actions={actions}>
      <ul class="file-list">
        {items.map((item) => (
          <ResultRow key={item.id} workspace={workspace} item={item} />
        ))}
      </ul>
      <p class="results-foot muted" role="status">
        {ids.length} of {items.length} converted
      </p>
    </Card>
  );
}
