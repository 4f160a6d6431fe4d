import { useLayoutEffect, useState } from "preact/hooks";
import type { FileRecord } from "../files/records";
import { blankValues, type ChainStep, newKey } from "./chain";

export type Input = {
  key: string;
  name: string;
  /** Until it has been uploaded. */
  source?: File;
  upload?: AbortController;
  sentPercent?: number;
  problem?: string;
  file?: FileRecord;
  pages?: number;
  locked?: boolean;
  password?: string;
  /** Whether a job may have it, which deleting it would cancel. */
  used?: boolean;
};

/** What one tool's page holds before it is run. It outlives the page, so uploads go on while another is shown. */
export type Draft = {
  storageKey: string;
  /** Tells which recipe's steps it began with, so that they give way to newer ones. */
  version: string;
  inputs: Input[];
  steps: ChainStep[];
  preserveMetadata: boolean;
  /** It changes only once a job is known to be queued, so a press after a lost reply gets that same job. */
  idempotencyKey: string;
  onChange?(): void;
};

const drafts = new Map<string, Draft>();

/** No password goes into the browser's storage. */
function storable({ version, inputs, steps, preserveMetadata, idempotencyKey }: Draft): Partial<Draft> {
  return {
    version,
    inputs: inputs.map(({ key, name, file, pages, locked, used }) => ({ key, name, file, pages, locked, used })),
    steps: steps.map((step) => ({ ...step, secrets: blankValues(Object.keys(step.secrets)) })),
    preserveMetadata,
    idempotencyKey,
  };
}

/** Shows and keeps the draft as it is now, with these changes. */
export function change(draft: Draft, changes: Partial<Draft> = {}): void {
  Object.assign(draft, changes);
  draft.onChange?.();
  try {
    sessionStorage.setItem(draft.storageKey, JSON.stringify(storable(draft)));
  } catch {
    // Where storage is full or forbidden, the draft lasts until the next reload.
  }
}

function restore(storageKey: string): Partial<Draft> {
  try {
    const stored: Draft = JSON.parse(sessionStorage.getItem(storageKey) ?? "");
    const problem = "The page was reloaded before this file had arrived. Add it again.";
    return { ...stored, inputs: stored.inputs.map((input) => (input.file ? input : { ...input, problem })) };
  } catch {
    return {};
  }
}

function openDraft(storageKey: string, version: string, firstSteps: () => ChainStep[]): Draft {
  const draft = drafts.get(storageKey) ?? {
    storageKey,
    version,
    inputs: [],
    steps: firstSteps(),
    preserveMetadata: false,
    idempotencyKey: newKey(),
    ...restore(storageKey),
  };
  if (draft.version !== version) Object.assign(draft, { version, steps: firstSteps() });
  drafts.set(storageKey, draft);
  return draft;
}

export function useDraft(storageKey: string, version: string, firstSteps: () => ChainStep[]): Draft {
  const draft = openDraft(storageKey, version, firstSteps);
  const [, setChanges] = useState(0);
  useLayoutEffect(() => {
    const render = (): void => setChanges((count) => count + 1);
    draft.onChange = render;
    return () => {
      if (draft.onChange === render) draft.onChange = undefined;
    };
  }, [draft]);
  return draft;
}
