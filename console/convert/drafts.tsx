import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { counted } from "../files/wording";
import { Button, Card } from "../ui";
import { mimeOf } from "./choices";
import { Group } from "./group";
import { order } from "./orders";
import type { Matrix } from "./records";
import { PlainRow } from "./rows";
import type { Item, Workspace } from "./workspace";

type Props = { workspace: Workspace; items: Item[]; matrix: Matrix };

/** The files that are not yet ordered. */
export function Drafts({ workspace, items, matrix }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const isConvertible = (item: Item): boolean => item.upload !== "refused" && mimeOf(item) in matrix;
  const convertible = items.filter(isConvertible);
  const others = items.filter((item) => !isConvertible(item));
  const uploading = items.filter(({ upload }) => upload === "picked" || upload === "sending").length;

  function convertAll(): void {
    const forms = [...(box.current?.querySelectorAll("form") ?? [])];
    if (forms.every((form) => form.reportValidity())) order(workspace, convertible, matrix);
  }

  return (
    <Card title="To convert">
      <div ref={box} class="stack">
        {[...new Set(convertible.map(mimeOf))].map((mime) => (
          <Group
            key={mime}
            workspace={workspace}
            mime={mime}
            items={convertible.filter((item) => mimeOf(item) === mime)}
            matrix={matrix}
          />
        ))}
        {others.length > 0 && (
          <ul class="file-list">
            {others.map((item) => (
              <PlainRow key={item.id} workspace={workspace} item={item} />
            ))}
          </ul>
        )}
        <div class="row spread">
          <span class="muted" role="status">
            {uploading > 0 && `${counted(uploading, "file")} still uploading`}
          </span>
          <Button kind="primary" disabled={convertible.length === 0} onClick={convertAll}>
            {convertible.length > 0 ? `Convert ${counted(convertible.length, "file")}` : "Convert"}
          </Button>
        </div>
      </div>
    </Card>
  );
}
