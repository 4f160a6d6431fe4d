import type { ComponentChildren, VNode } from "preact";
import { Field } from "../ui";
import { Message, optionHelp } from "../wording";
import type { Option } from "./values";

type CheckProps = {
  label: string;
  help: string;
  error?: ComponentChildren;
  checked: boolean;
  onChange(checked: boolean): void;
};

export function Check({ label, help, error, checked, onChange }: CheckProps): VNode {
  return (
    <label class="option-check">
      <input
        type="checkbox"
        checked={checked}
        aria-invalid={Boolean(error)}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>
        {label}
        {error && (
          <small class="field-error" role="alert">
            {error}
          </small>
        )}
        <small class="muted">{help}</small>
      </span>
    </label>
  );
}

type Props = {
  option: Option;
  value: string;
  /** What applies when the field is left alone: the preset's value, or the option's default. */
  fallback: string;
  error?: string;
  onChange(value: string): void;
};

function Control({ option, value, fallback, onChange }: Props): VNode {
  const { type, values, min, max } = option;
  const shared = {
    value,
    required: option.required && !fallback,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (option.secret) return <input {...shared} type="password" autocomplete="new-password" placeholder={fallback} />;
  if (type === "string" || option.orName) {
    return <input {...shared} type="text" placeholder={fallback} spellcheck={false} />;
  }
  if (type !== "enum") {
    const step = type === "integer" ? 1 : "any";
    return <input {...shared} type="number" min={min} max={max} step={step} placeholder={fallback} />;
  }
  const unset = shared.required ? "Choose…" : "Default";
  return (
    <select {...shared}>
      <option value="">{fallback ? `Default (${fallback})` : unset}</option>
      {values?.map((one) => (
        <option key={one}>{one}</option>
      ))}
    </select>
  );
}

/** The control that suits one declared option, with its label, help and error. */
export function OptionField(props: Props): VNode {
  const { option, value, fallback, onChange } = props;
  const { key, label } = option;
  const help = optionHelp(option);
  const text = props.error?.startsWith(`${key} `) ? label + props.error.slice(key.length) : props.error;
  const error = text && <Message text={text} options={[option]} />;
  if (option.type === "boolean") {
    const usual = fallback === "true";
    return (
      <Check
        label={label}
        help={help}
        error={error}
        checked={value ? value === "true" : usual}
        onChange={(on) => onChange(on === usual ? "" : `${on}`)}
      />
    );
  }
  return (
    <Field label={label} help={help} error={error}>
      <Control {...props} />
    </Field>
  );
}
