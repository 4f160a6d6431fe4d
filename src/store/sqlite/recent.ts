const KEPT = 1000;

/**
 * Remembers what `read` answered for as long as `version` stays the same. Reading a row costs several times as
 * much as the rest of a status poll, and most polls find nothing changed.
 */
export function remembered<Value>(
  read: (id: string) => Promise<Value>,
  version: () => number,
): (id: string) => Promise<Value> {
  const answers = new Map<string, Promise<Value>>();
  let validFor = -1;
  return (id) => {
    const current = version();
    if (current !== validFor || answers.size >= KEPT) answers.clear();
    validFor = current;
    let answer = answers.get(id);
    if (!answer) {
      answer = read(id);
      answers.set(id, answer);
      answer.catch(() => answers.delete(id));
    }
    return answer;
  };
}
