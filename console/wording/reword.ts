import { withoutConfigKeys } from "./config-keys";
import { withLabels } from "./option-names";
import { withStepNames } from "./step-names";
import type { Vocabulary } from "./vocabulary";

/** The server puts users' text in a message as a JSON string. */
const QUOTED = /"(?:[^"\\]|\\.)*"/g;

/** A message of the API, in the console's words. Users' own text in it stays as it is. */
export function reword(message: string, { labels, configKeys }: Vocabulary, isAdmin: boolean): string {
  const quotations: string[] = [];
  const own = message.replace(QUOTED, (quotation) => `"${quotations.push(quotation) - 1}"`);
  const forReader = isAdmin ? own : withoutConfigKeys(own, configKeys);
  const worded = withLabels(withStepNames(forReader), labels);
  return worded.replace(/"(\d+)"/g, (whole, index) => quotations[Number(index)] ?? whole);
}
