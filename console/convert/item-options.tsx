import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { KeepMetadata, type Option, OptionField, OptionsForm } from "../options";
import { useMe } from "../session";
import { Button } from "../ui";
import { settingsOf, targetsOf } from "./choices";
import { applyToAll, edit, secretsWith } from "./orders";
import type { Matrix, Settings } from "./records";
import { counted } from "./wording";
import type { Item, Workspace } from "./workspace";

type SecretProps = { item: Item; option: Option; onChange(value: string): void };

/** A password that was not typed in this tab cannot be shown, so the field says that there is one. */
function SecretField({ item, option, onChange }: SecretProps): VNode {
  const { key, label } = option;
  const isUnseen = key in item.secrets && !item.secrets[key];
  const isMissing = item.secrets[key] === "" || item.missingSecrets.includes(key);
  const state = isMissing ? "Type it again" : "Saved. Type to replace it";
  return (
    <div class="secret-field">
      <OptionField
        option={option}
        value={item.secrets[key] ?? ""}
        fallback={isUnseen ? state : ""}
        error={item.fault?.option === key ? item.fault.message : undefined}
        onChange={onChange}
      />
      {isUnseen && <Button onClick={() => onChange("")}>Remove {label.toLowerCase()}</Button>}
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
    const onChange = (value: string): void =>
      edit(workspace, item, { settings, secrets: secretsWith(item, option.key, value) });
    return <SecretField key={option.key} item={item} option={option} onChange={onChange} />;
  }

  function apply(): void {
    applyToAll(workspace, item, others, matrix);
    setAppliedAt(item.edits);
  }

  return (
    <div class="item-options">
      <OptionsForm
        options={target?.options.filter(({ jobOnly }) => !jobOnly) ?? []}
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
