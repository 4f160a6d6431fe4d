import { resultName } from "../../catalog/file-names";
import { extensionOf, stemOf } from "./files";
import type { Output } from "./route";

/** Whether an output has the name that a job gives to that part of an input, with or without a copy's number. */
function isPartOf(inputName: string, outputName: string, part: number): boolean {
  const wanted = `${stemOf(resultName(inputName, "", "pdf"))}-${part}`;
  const stem = stemOf(outputName);
  return stem === wanted || stem.replace(/ \(\d+\)$/, "") === wanted;
}

/**
 * Tells which input each output came from. Outputs keep their inputs' order, and each input gives at least one unless
 * they are merged, so a new input begins wherever the numbers of the parts stop rising.
 */
export function describeOutputs(
  inputNames: readonly string[],
  outputNames: readonly string[],
  merged: boolean,
): Output[] {
  const total = outputNames.length;
  const lastInput = merged ? 0 : inputNames.length - 1;
  let input = 0;
  let index = -1;
  return outputNames.map((name, position) => {
    const hasSpareOutputs = total - position > lastInput - input;
    const continues = hasSpareOutputs && isPartOf(inputNames[input] ?? "", name, index + 2);
    if (position > 0 && input < lastInput && !continues) {
      input++;
      index = -1;
    }
    return { inputName: inputNames[input] ?? "", index: ++index, total, extension: extensionOf(name) };
  });
}
