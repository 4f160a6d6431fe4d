import { api } from "../api";
import { type Facts, isLocked } from "../files/records";
import { problemWith, sendFile } from "../files/send-file";
import { newKey } from "./chain";
import { change, type Draft, type Input } from "./draft";

const AT_ONCE = 3;

export function isUploading({ file, problem }: Input): boolean {
  return !file && !problem;
}

export function changeInput(draft: Draft, input: Input, changes: Partial<Input>): void {
  Object.assign(input, changes);
  change(draft);
}

async function upload(draft: Draft, input: Input, source: File): Promise<void> {
  const stop = new AbortController();
  changeInput(draft, input, { upload: stop, sentPercent: 0 });
  try {
    const file = await sendFile(source, (sentPercent) => changeInput(draft, input, { sentPercent }), stop.signal);
    // A file whose facts cannot be read is left to the job, which repairs it or says why it cannot.
    const facts = await api<Facts>("GET", `files/${file.id}/facts`).catch(() => undefined);
    const locked = facts !== undefined && isLocked(facts);
    changeInput(draft, input, { file, pages: facts?.pages, locked, source: undefined, upload: undefined });
  } catch (error) {
    changeInput(draft, input, { problem: (error as Error).message, upload: undefined });
  }
  startUploads(draft);
}

function startUploads(draft: Draft): void {
  const unsent = draft.inputs.filter(isUploading);
  const waiting = unsent.filter((input) => !input.upload);
  const free = Math.max(0, AT_ONCE - (unsent.length - waiting.length));
  for (const input of waiting.slice(0, free)) {
    if (input.source) void upload(draft, input, input.source);
  }
}

export function addInputs(draft: Draft, files: File[], maxMb: number): void {
  const added = files.map((source): Input => {
    const problem = problemWith(source, maxMb);
    return { key: newKey(), name: source.name, ...(problem ? { problem } : { source }) };
  });
  change(draft, { inputs: [...draft.inputs, ...added] });
  startUploads(draft);
}

export function retryUpload(draft: Draft, input: Input): void {
  changeInput(draft, input, { problem: undefined });
  startUploads(draft);
}

export function removeInputs(draft: Draft, removed: Input[]): void {
  change(draft, { inputs: draft.inputs.filter((input) => !removed.includes(input)) });
  for (const { upload, file, used } of removed) {
    upload?.abort();
    // An upload that cannot be deleted now expires by itself.
    if (file && !used) api("DELETE", `files/${file.id}`).catch(() => undefined);
  }
}
