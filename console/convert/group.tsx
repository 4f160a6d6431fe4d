import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { KeepMetadata, OptionsForm } from "../options";
import { Button, Notice } from "../ui";
import { firstChoice, givenOptions, type Targets, withTarget } from "./choices";
import { UploadRow } from "./rows";
import { counted, formatName } from "./wording";
import { type Choice, choose, type Item, type Workspace } from "./workspace";

type Props = { workspace: Workspace; mime: string; items: Item[]; targets: Targets; paid: boolean };

function targetLabel(id: string, targets: Targets): string {
  return id === "zip" && targets[id]?.worker === "document" ? "ZIP of page images" : id.toUpperCase();
}

/** The uploaded files of one type, which share a target and options. */
export function Group({ workspace, mime, items, targets, paid }: Props): VNode {
  const choice = workspace.choices.get(mime) ?? firstChoice(mime, targets);
  const fault = workspace.faults.get(mime);
  const target = targets[choice.target];
  const [open, setOpen] = useState(false);
  useEffect(() => {
    if (fault?.option) setOpen(true);
  }, [fault]);
  const section = useRef<HTMLElement>(null);
  useEffect(() => section.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus(), [fault, open]);

  const onChange = (changed: Choice): void => choose(workspace, mime, changed);
  const given = Object.keys(givenOptions(choice)).length + Number(choice.preserveMetadata);
  const shownAtField = open && target?.options.some(({ key, type }) => key === fault?.option && type !== "boolean");
  return (
    <section ref={section} class="file-group" aria-label={`${formatName(mime)} files`}>
      <div class="group-head">
        <h3>{counted(items.length, `${formatName(mime)} file`)}</h3>
        <label>
          <span class="muted">to</span>
          <select
            aria-label="Convert to"
            value={choice.target}
            onChange={(event) => onChange(withTarget(choice, event.currentTarget.value, targets))}
          >
            {Object.keys(targets).map((id) => (
              <option key={id} value={id}>
                {targetLabel(id, targets)}
              </option>
            ))}
          </select>
        </label>
        {target && target.presets.length > 1 && (
          <select
            aria-label="Preset"
            value={choice.preset}
            onChange={(event) => onChange({ ...choice, preset: event.currentTarget.value })}
          >
            {target.presets.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </select>
        )}
        {(paid || Boolean(target?.options.length)) && (
          <Button aria-expanded={open} onClick={() => setOpen(!open)}>
            {given > 0 ? `Options (${given})` : "Options"}
          </Button>
        )}
      </div>
      {fault && !shownAtField && <Notice tone="bad">{fault.message}</Notice>}
      {open && target && (
        <OptionsForm
          options={target.options.filter(({ jobOnly }) => !jobOnly)}
          values={choice.options}
          presetValues={target.presets.find(({ id }) => id === choice.preset)?.params}
          fault={fault}
          onChange={(key, value) => onChange({ ...choice, options: { ...choice.options, [key]: value } })}
        >
          {paid && (
            <KeepMetadata
              checked={choice.preserveMetadata}
              onChange={(preserveMetadata) => onChange({ ...choice, preserveMetadata })}
            />
          )}
        </OptionsForm>
      )}
      <ul class="file-list">
        {items.map((item) => (
          <UploadRow key={item.key} workspace={workspace} item={item} />
        ))}
      </ul>
    </section>
  );
}
