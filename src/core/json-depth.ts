/** JSON.parse takes any depth, but whatever then walks the value, as JSON.stringify does, runs out of stack. */
const MAX_JSON_DEPTH = 500;

/** Completes a sentence that starts with what holds the JSON. */
export const TOO_DEEP = `is nested more than ${MAX_JSON_DEPTH} levels deep`;

export function isTooDeep(json: string): boolean {
  let depth = 0;
  let isInString = false;
  for (let at = 0; at < json.length && depth <= MAX_JSON_DEPTH; at++) {
    const character = json[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += character === "\\" ? 1 : 0;
    else if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth--;
  }
  return depth > MAX_JSON_DEPTH;
}
