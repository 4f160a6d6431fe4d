const DOTTED_NAME = /(?<![\w./-])[a-z]+(?:\.[a-z\d_]+)+(?![\w/-])/g;

/** How the sentences begin that tell the operator what to change. */
const ADVICE = /^(The operator can|The server's limit is|Move the account|Add (them|one) to|Check|Set|Raise) /;

const FOR_AN_ADMIN = "An admin can change this.";

/** For a reader who cannot edit the config. The cause and its numbers stay. */
export function withoutConfigKeys(text: string, configKeys: string[]): string {
  const isKey = (name: string): boolean => configKeys.includes(name);
  const isLastPartOfKey = (name: string): boolean => configKeys.some((key) => key.endsWith(`.${name}`));

  function plainSentence(sentence: string): string {
    const namesConfig = sentence.match(DOTTED_NAME)?.some((name) => isKey(name) || name === "clamd.conf");
    if (namesConfig && ADVICE.test(sentence)) return FOR_AN_ADMIN;
    return sentence
      .replace(/ \(([\w.]+)\)/g, (whole, name) => (isKey(name) ? "" : whole))
      .replace(/server's (\w+_\w+) limit/g, (whole, name) => (isLastPartOfKey(name) ? "server's limit" : whole))
      .replace(DOTTED_NAME, (name) => (isKey(name) ? describeKey(name) : name));
  }
  return text
    .split(/(?<=\.) /)
    .map(plainSentence)
    .join(" ");
}

function describeKey(key: string): string {
  if (key.endsWith("allowed_hosts")) return "the server's list of allowed hosts";
  return /max|_seconds|_per_/.test(key) ? "the server's limit" : "a setting of the server";
}
