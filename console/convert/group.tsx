import type { VNode } from "preact";
import { counted, formatName } from "../files/wording";
import { settingsOf } from "./choices";
import { DraftRow } from "./draft-row";
import { chooseTarget } from "./orders";
import type { Matrix } from "./records";
import { TargetOptions } from "./target-options";
import type { Item, Workspace } from "./workspace";

type Props = { workspace: Workspace; mime: string; items: Item[]; matrix: Matrix };

function TargetOfAll({ workspace, mime, items, matrix }: Props): VNode {
  const chosen = new Set(items.map((item) => settingsOf(item, matrix).target));
  function choose(target: string): void {
    for (const item of items) chooseTarget(workspace, item, target, matrix);
  }
  return (
    <label>
      <span class="muted">Convert all to</span>
      <select value={chosen.size > 1 ? "" : [...chosen][0]} onChange={(event) => choose(event.currentTarget.value)}>
        {chosen.size > 1 && (
          <option value="" disabled>
            Mixed
          </option>
        )}
        <TargetOptions targets={matrix[mime] ?? {}} />
      </select>
    </label>
  );
}

/** The files of one type, among which settings can be copied. */
export function Group(props: Props): VNode {
  const { workspace, mime, items, matrix } = props;
  return (
    <section class="file-group" aria-label={`${formatName(mime)} files`}>
      <div class="group-head">
        <h3>{counted(items.length, `${formatName(mime)} file`)}</h3>
        {items.length > 1 && <TargetOfAll {...props} />}
      </div>
      <ul class="file-list">
        {items.map((item) => (
          <DraftRow
            key={item.id}
            workspace={workspace}
            item={item}
            others={item.showsOptions ? items.filter((other) => other !== item) : []}
            matrix={matrix}
          />
        ))}
      </ul>
    </section>
  );
}
