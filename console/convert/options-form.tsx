import type { VNode } from "preact";
import { Field } from "../ui";
import type { Option, Target } from "./records";
import type { Choice, Fault } from "./workspace";

type CheckProps = { label: string; help: string; checked: boolean; onChange(checked: boolean): void };

function Check({ label, help, checked, onChange }: CheckProps): VNode {
  return (
    <label class="option-check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span>
        {label}
        <small class="muted">{help}</small>
      </span>
    </label>
  );
}

/** `fallback` is what applies when the field is left alone: the preset's value, or the option's default. */
type FieldProps = { option: Option; value: string; fallback: string; error?: string; onChange(value: string): void };

function OptionField({ option, value, fallback, error, onChange }: FieldProps): VNode {
  const { key, label, help, type, values, min, max } = option;
  if (type === "boolean") {
    const usual = fallback === "true";
    const checked = value ? value === "true" : usual;
    return (
      <Check label={label} help={help} checked={checked} onChange={(on) => onChange(on === usual ? "" : `${on}`)} />
    );
  }
  const shared = {
    value,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  function control(): VNode {
    if (option.secret) return <input {...shared} type="password" autocomplete="new-password" />;
    if (type === "string" || option.orName)
      return <input {...shared} type="text" placeholder={fallback} spellcheck={false} />;
    if (type !== "enum") {
      const step = type === "integer" ? 1 : "any";
      return <input {...shared} type="number" min={min} max={max} step={step} placeholder={fallback} />;
    }
    return (
      <select {...shared}>
        <option value="">{fallback ? `Default (${fallback})` : "Default"}</option>
        {values?.map((one) => (
          <option key={one}>{one}</option>
        ))}
      </select>
    );
  }
  return (
    <Field label={label} help={help} error={error?.startsWith(`${key} `) ? label + error.slice(key.length) : error}>
      {control()}
    </Field>
  );
}

type Props = { target: Target; choice: Choice; paid: boolean; fault?: Fault; onChange(choice: Choice): void };

export function OptionsForm({ target, choice, paid, fault, onChange }: Props): VNode {
  const params = target.presets.find(({ id }) => id === choice.preset)?.params ?? {};
  const options = target.options.filter(({ jobOnly }) => !jobOnly);
  const groups = [...new Set(options.map(({ group }) => group))];
  return (
    <div class="options">
      {groups.map((group) => (
        <fieldset key={group}>
          <legend>{group}</legend>
          <div class="grid">
            {options
              .filter((option) => option.group === group)
              .map((option) => (
                <OptionField
                  key={option.key}
                  option={option}
                  value={choice.options[option.key] ?? ""}
                  fallback={String(params[option.key] ?? option.default ?? "")}
                  error={fault?.option === option.key ? fault.message : undefined}
                  onChange={(value) => onChange({ ...choice, options: { ...choice.options, [option.key]: value } })}
                />
              ))}
          </div>
        </fieldset>
      ))}
      {paid && (
        <fieldset>
          <legend>Privacy</legend>
          <div class="grid">
            <Check
              label="Keep metadata"
              help="Author, location, camera and tag data are removed unless you keep them."
              checked={choice.preserveMetadata}
              onChange={(preserveMetadata) => onChange({ ...choice, preserveMetadata })}
            />
          </div>
        </fieldset>
      )}
    </div>
  );
}
