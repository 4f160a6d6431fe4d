import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { FileRecord } from "../files/records";
import { sendFile } from "../files/send-file";
import { Button, Field, useAction } from "../ui";

type Props = {
  label: string;
  /** The name that the step gives. A recipe has one, and no file. */
  name?: string;
  file?: FileRecord;
  error?: string;
  onChange(file: FileRecord | undefined): void;
};

/** For an option that names a file of the job. */
export function AssetField({ label, name, file, error, onChange }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  const upload = useAction();
  const help = name && !file ? `The recipe used ${name}. Choose it again.` : "A picture or a PDF, instead of text.";

  function choose({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    const [chosen] = currentTarget.files ?? [];
    currentTarget.value = "";
    if (chosen) void upload.run(async () => onChange(await sendFile(chosen, () => undefined)));
  }

  return (
    <Field label={label} help={file ? name : help} error={upload.error?.message ?? error}>
      <input ref={input} type="file" hidden onChange={choose} />
      <div class="row">
        <Button busy={upload.busy} onClick={() => input.current?.click()}>
          Choose {label.toLowerCase()}
        </Button>
        {name && (
          <Button kind="quiet" aria-label={`Remove ${name}`} onClick={() => onChange(undefined)}>
            Remove
          </Button>
        )}
      </div>
    </Field>
  );
}
