import type { VNode } from "preact";
import type { FileRecord } from "../files/records";
import { type Fault, type Option, OptionField, OptionsForm } from "../options";
import { AssetField } from "./asset-field";
import type { ChainStep } from "./chain";
import { change, type Draft } from "./draft";
import { assetNameOf } from "./run";
import { toolFor } from "./tools";

type Props = { draft: Draft; step: ChainStep; options: Option[]; fault?: Fault };

/** One step's fields, from its operation's declared options. */
export function StepForm({ draft, step, options, fault }: Props): VNode {
  const tool = toolFor(step.op);
  const values = { ...step.values, ...step.secrets };
  const main = tool.main.flatMap((key) => options.find((option) => option.key === key) ?? []);
  const more = options.filter((option) => !main.includes(option));
  const errorOf = (key: string): string | undefined => (fault?.option === key ? fault.message : undefined);

  /** It looks the step up, because an upload may end long after the form was drawn. */
  function edit(changes: (now: ChainStep) => Partial<ChainStep>): void {
    change(draft, { steps: draft.steps.map((now) => (now.key === step.key ? { ...now, ...changes(now) } : now)) });
  }

  function setValue(key: string, value: string): void {
    const isSecret = options.some((option) => option.key === key && option.secret);
    edit((now) => {
      if (!isSecret) return { values: { ...now.values, [key]: value } };
      // A password that is rubbed out by hand is no longer asked for.
      const { [key]: _old, ...others } = now.secrets;
      return { secrets: value === "" ? others : { ...others, [key]: value } };
    });
  }

  function field(option: Option): VNode {
    const { key, label } = option;
    if (key === tool.asset) {
      const setAsset = (asset?: FileRecord): void =>
        edit((now) => ({ asset, values: { ...now.values, [key]: asset?.original_name ?? "" } }));
      const chosen = { name: assetNameOf(step), file: step.asset };
      return <AssetField key={key} label={label} {...chosen} error={errorOf(key)} onChange={setAsset} />;
    }
    // Such an option lists what the server has installed, as the languages of OCR do.
    const installed = option.type === "string" && option.values ? ` Installed: ${option.values.join(", ")}.` : "";
    return (
      <OptionField
        key={key}
        option={{ ...option, help: option.help + installed }}
        value={values[key] ?? ""}
        fallback={option.default ?? ""}
        error={errorOf(key)}
        onChange={(value) => setValue(key, value)}
      />
    );
  }

  const setCount = more.filter(({ key }) => step.values[key] || key in step.secrets).length;
  function openForFault(details: HTMLDetailsElement | null): void {
    if (details && more.some(({ key }) => key === fault?.option)) details.open = true;
  }
  return (
    <>
      {main.length > 0 && <div class="grid">{main.map(field)}</div>}
      {more.length > 0 && (
        <details class="more-options" ref={openForFault}>
          <summary>More options{setCount > 0 && ` (${setCount} set)`}</summary>
          <OptionsForm options={more} values={values} fault={fault} onChange={setValue} />
        </details>
      )}
    </>
  );
}
