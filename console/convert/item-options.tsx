import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../files/wording";
import { KeepMetadata, type Option, OptionField, OptionsForm } from "../options";
import { useMe } from "../session";
import { Button } from "../ui";
import { optionLabel } from "../wording";
import { settingsOf, targetsOf } from "./choices";
import { applyToAll, edit, secretsWith } from "./orders";
import type { Matrix, Settings } from "./records";
import type { Item, Workspace } from "./workspace";

type SecretProps = { workspace: Workspace; item: Item; matrix: Matrix; option: Option; problem?: string };

/** A password that was not typed in this tab cannot be shown, so the field says that there is one. */
export function SecretField({ workspace, item, matrix, option, problem }: SecretProps): VNode {
  const { key } = option;
  const onChange = (value: string): void =>
    edit(workspace, item, { settings: settingsOf(item, matrix), secrets: secretsWith(item, key, value) });
  const isUnseen = key in item.secrets && !item.secrets[key];
  const isMissing = item.secrets[key] === "" || item.missingSecrets.includes(key);
  const state = isMissing ? "Type it again" : "Saved. Type to replace it";
  return (
    <div class="secret-field">
      <OptionField
        option={option}
        value={item.secrets[key] ?? ""}
        fallback={isUnseen ? state : ""}
        error={item.fault?.option === key ? item.fault.message : problem}
        onChange={onChange}
      />
      {isUnseen && <Button onClick={() => onChange("")}>Remove {optionLabel(key).toLowerCase()}</Button>}
    </div>
  );
}

type Props = {
  workspace: Workspace;
  item: Item;
  /** The other files of its type. */
  others: Item[];
  matrix: Matrix;
};

export function ItemOptions({ workspace, item, others, matrix }: Props): VNode {
  const { account } = useMe();
  const [appliedAt, setAppliedAt] = useState<number>();
  const settings = settingsOf(item, matrix);
  const target = targetsOf(item, matrix)[settings.target];
  const change = (part: Partial<Settings>): void => edit(workspace, item, { settings: { ...settings, ...part } });

  function secretField(option: Option): VNode | undefined {
    if (!option.secret) return undefined;
    return <SecretField key={option.key} workspace={workspace} item={item} matrix={matrix} option={option} />;
  }

  const isInRow = (key: string): boolean => key === "input_password" && Boolean(item.locked);

  function apply(): void {
    applyToAll(workspace, item, others, matrix);
    setAppliedAt(item.edits);
  }

  return (
    <div class="item-options">
      <OptionsForm
        options={target?.options.filter(({ key, jobOnly }) => !jobOnly && !isInRow(key)) ?? []}
        values={settings.options}
        presetValues={target?.presets.find(({ id }) => id === settings.preset)?.params}
        fault={item.fault}
        onChange={(key, value) => change({ options: { ...settings.options, [key]: value } })}
        ownField={secretField}
      >
        {account.tier !== "free" && (
          <KeepMetadata checked={settings.preserve_metadata} onChange={(on) => change({ preserve_metadata: on })} />
        )}
      </OptionsForm>
      <div class="row end">
        <span class="muted" role="status">
          {appliedAt === item.edits && `Applied to ${counted(others.length, "other file")}`}
        </span>
        {others.length > 0 && <Button onClick={apply}>Apply to all {others.length + 1}</Button>}
        <Button type="submit">Convert this file</Button>
      </div>
    </div>
  );
}
