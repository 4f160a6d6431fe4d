import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { givenValues } from "../options";
import { Badge, Button, Notice } from "../ui";
import { Message } from "../wording";
import { settingsOf, targetsOf } from "./choices";
import { ItemOptions, SecretField } from "./item-options";
import { lockProblem } from "./locks";
import { chooseTarget, edit, order, secretsWith } from "./orders";
import type { Matrix, Option } from "./records";
import { RemoveButton, Row, UploadState, UploadTile } from "./rows";
import { TargetOptions } from "./target-options";
import { type Item, update, type Workspace } from "./workspace";

type Props = { workspace: Workspace; item: Item; others: Item[]; matrix: Matrix };

function optionsOf(item: Item, matrix: Matrix): Option[] {
  return targetsOf(item, matrix)[settingsOf(item, matrix).target]?.options ?? [];
}

/** How many of the target's options have a value. */
function countGiven(item: Item, matrix: Matrix): number {
  const { options, preserve_metadata } = settingsOf(item, matrix);
  const given = { ...givenValues(options), ...item.secrets };
  return optionsOf(item, matrix).filter(({ key }) => key in given).length + Number(preserve_metadata);
}

function Choices({ workspace, item, matrix }: Props): VNode {
  const settings = settingsOf(item, matrix);
  const targets = targetsOf(item, matrix);
  const presets = targets[settings.target]?.presets ?? [];
  const given = countGiven(item, matrix);
  return (
    <div class="file-choices">
      <select
        aria-label="Convert to"
        value={settings.target}
        onChange={(event) => chooseTarget(workspace, item, event.currentTarget.value, matrix)}
      >
        <TargetOptions targets={targets} />
      </select>
      {presets.length > 1 && (
        <select
          aria-label="Preset"
          value={settings.preset}
          onChange={(event) => edit(workspace, item, { settings: { ...settings, preset: event.currentTarget.value } })}
        >
          {presets.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
      )}
      <Button
        aria-expanded={Boolean(item.showsOptions)}
        onClick={() => update(workspace, [item], { showsOptions: !item.showsOptions })}
      >
        {given > 0 ? `Options (${given})` : "Options"}
      </Button>
    </div>
  );
}

/** A password stays when the target changes. If this target cannot use it, only the user may take it away. */
function UnusableSecret({ workspace, item, matrix, secret }: Props & { secret: string }): VNode {
  const settings = settingsOf(item, matrix);
  const format = settings.target.toUpperCase();
  const why =
    secret === "password"
      ? `The ${format} file cannot be protected with a password.`
      : `Converting to ${format} cannot use ${secret}.`;
  return (
    <Notice tone={item.fault?.option === secret ? "bad" : "warn"}>
      <div class="row spread">
        <span>
          <Message text={why} /> Choose another format, or go without.
        </span>
        <Button onClick={() => edit(workspace, item, { settings, secrets: secretsWith(item, secret, "") })}>
          {secret.endsWith("password") ? "Remove password" : "Remove the setting"}
        </Button>
      </div>
    </Notice>
  );
}

/** A file that is not yet ordered. Each is a form of its own, so that Enter converts that file alone. */
export function DraftRow(props: Props): VNode {
  const { workspace, item, matrix } = props;
  const { fault, showsOptions } = item;
  const form = useRef<HTMLFormElement>(null);
  useEffect(
    () => form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus(),
    [fault, item.wasLockedOut],
  );

  const declared = optionsOf(item, matrix).map(({ key }) => key);
  const unusable = Object.keys(item.secrets).filter((key) => !declared.includes(key));
  const opener = item.locked ? optionsOf(item, matrix).find(({ key }) => key === "input_password") : undefined;
  const isShownElsewhere = [...unusable, opener?.key, ...(showsOptions ? declared : [])].includes(fault?.option ?? "");

  function submit(event: Event): void {
    event.preventDefault();
    order(workspace, [item], matrix);
    if (item.stage !== "draft") document.querySelector("main")?.focus({ preventScroll: true });
  }

  return (
    <li>
      <form ref={form} class="draft" aria-label={item.name} onSubmit={submit}>
        <Row
          name={item.name}
          tile={<UploadTile item={item} />}
          actions={
            <>
              <Choices {...props} />
              <RemoveButton workspace={workspace} item={item} />
            </>
          }
        >
          <UploadState workspace={workspace} item={item} />
          {"password" in item.secrets && declared.includes("password") && <Badge tone="neutral">With password</Badge>}
          {opener && <Badge tone="warn">Locked</Badge>}
        </Row>
        {opener && (
          <SecretField
            {...props}
            option={{ ...opener, label: "Password that opens the file", help: "" }}
            problem={item.wasLockedOut ? lockProblem(item) : undefined}
          />
        )}
        {unusable.map((secret) => (
          <UnusableSecret key={secret} {...props} secret={secret} />
        ))}
        {fault && !isShownElsewhere && (
          <Notice tone="bad">
            <Message text={fault.message} options={optionsOf(item, matrix)} />
          </Notice>
        )}
        {showsOptions && <ItemOptions {...props} />}
      </form>
    </li>
  );
}
