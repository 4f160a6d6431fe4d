import type { ComponentChildren, VNode } from "preact";
import { Check, OptionField } from "./field";
import type { Fault, Option, Values } from "./values";
import "./options.css";

function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <fieldset>
      <legend>{title}</legend>
      <div class="grid">{children}</div>
    </fieldset>
  );
}

type Props = {
  options: Option[];
  values: Values;
  /** The chosen preset's values, which apply before the options' defaults. */
  presetValues?: Record<string, unknown>;
  /** It is shown only if it names one of `options`. */
  fault?: Fault;
  onChange(key: string, value: string): void;
  /** A control of the caller's own, for an option that needs more than a field. */
  ownField?(option: Option): VNode | undefined;
  /** Further sections. */
  children?: ComponentChildren;
};

/** The fields for a target's or an operation's declared options, in their groups. */
export function OptionsForm({ options, values, presetValues, fault, onChange, ownField, children }: Props): VNode {
  const groups = [...new Set(options.map(({ group }) => group))];
  const fieldOf = (option: Option): VNode =>
    ownField?.(option) ?? (
      <OptionField
        key={option.key}
        option={option}
        value={values[option.key] ?? ""}
        fallback={String(presetValues?.[option.key] ?? option.default ?? "")}
        error={fault?.option === option.key ? fault.message : undefined}
        onChange={(value) => onChange(option.key, value)}
      />
    );
  return (
    <div class="options">
      {groups.map((group) => (
        <Section key={group} title={group}>
          {options.filter((option) => option.group === group).map(fieldOf)}
        </Section>
      ))}
      {children}
    </div>
  );
}

/** The section for `preserve_metadata`, which belongs to a whole job and so has no declaration. */
export function KeepMetadata(props: { checked: boolean; onChange(checked: boolean): void }): VNode {
  return (
    <Section title="Privacy">
      <Check
        label="Keep metadata"
        help="Author, location, camera and tag data are removed unless you keep them."
        {...props}
      />
    </Section>
  );
}
