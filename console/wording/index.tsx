import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { MeContext } from "../session";
import { helpWithLabels } from "./option-names";
import { reword } from "./reword";
import type { Vocabulary } from "./vocabulary";

export { stepName } from "./step-names";

/** The build supplies it, from scripts/console-vocabulary.ts. */
declare const VOCABULARY: Vocabulary;

export function optionLabel(key: string): string {
  return VOCABULARY.labels[key] ?? key;
}

export function optionHelp({ help }: { help: string }): string {
  return helpWithLabels(help, VOCABULARY.labels);
}

type Props = {
  text: string;
  /** The options of the form that the message is about, where a key may have another label than its usual one. */
  options?: readonly { key: string; label: string }[];
};

/** Every error and warning from the server is shown through this. */
export function Message({ text, options = [] }: Props): VNode {
  const isAdmin = useContext(MeContext)?.account.admin ?? false;
  const labels = { ...VOCABULARY.labels, ...Object.fromEntries(options.map(({ key, label }) => [key, label])) };
  return <>{reword(text, { ...VOCABULARY, labels }, isAdmin)}</>;
}
