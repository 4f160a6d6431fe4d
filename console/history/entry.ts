import type { HistoryEntry } from "../../src/core/history";
import type { Step } from "../../src/core/records";
import { counted, failureOf, formatName, namesOf } from "../files/wording";
import { formatBytes } from "../ui";
import { stepName } from "../wording";

/** Where the entry is cancelled and retried. */
export function pathOf({ kind, id }: HistoryEntry): string {
  return `${kind}s/${id}`;
}

export function titleOf({ inputs }: HistoryEntry): string {
  return namesOf(inputs.first[0]?.filename ?? "", inputs.count);
}

export function describeStep({ op, to }: Step): string {
  return op === "convert" ? `Convert to ${String(to).toUpperCase()}` : stepName(op);
}

function describeWork({ kind, inputs, steps }: HistoryEntry): string {
  if (kind === "job") return steps.map(describeStep).join(" → ");
  return `${formatName(inputs.first[0]?.mime_type ?? "")} → ${String(steps[0]?.to).toUpperCase()}`;
}

function describeFiles({ status, inputs, outputs }: HistoryEntry): string | undefined {
  const size = formatBytes(outputs.left_bytes);
  if (outputs.left === 0) {
    if (inputs.left === 0) return "files deleted or expired";
    if (status === "completed") return "result deleted or expired";
    return inputs.left < inputs.count ? "some files deleted or expired" : undefined;
  }
  if (outputs.left < outputs.count) return `${outputs.left} of ${counted(outputs.count, "result")} left, ${size}`;
  return outputs.count > 1 ? `${counted(outputs.count, "result")}, ${size}` : size;
}

export function summaryOf(entry: HistoryEntry): string {
  return [describeWork(entry), describeFiles(entry)].filter(Boolean).join(" · ");
}

/** The inputs that the error names, by position. The server shortens a long name. */
export function inputsBlamed({ inputs, error_message }: HistoryEntry): number[] {
  const isNamed = (name: string): boolean =>
    Boolean(error_message?.includes(JSON.stringify(name.slice(0, 80)).slice(0, name.length > 80 ? -1 : undefined)));
  return inputs.first.flatMap(({ filename }, position) => (isNamed(filename) ? [position] : []));
}

export function failureOfEntry(entry: HistoryEntry): string {
  const { first, count } = entry.inputs;
  if (count === 1) return failureOf(entry);
  const blamed = first[inputsBlamed(entry)[0] ?? -1];
  return failureOf(entry, blamed ? JSON.stringify(blamed.filename) : "one of the files");
}
