/** Far deeper than any field that is read may be. */
const MAX_JSON_DEPTH = 500;

type Container = Record<string, unknown>;

const isContainer = (value: unknown): value is Container => typeof value === "object" && value !== null;

/**
 * JSON.parse takes any depth, but whatever then walks the value, as JSON.stringify does, runs out of stack.
 * So what lies too deep becomes null. A field that is read is still refused for its shape, and any other still ignored.
 */
export function parseToSafeDepth(json: string): unknown {
  const value: unknown = JSON.parse(json);
  let level = [value].filter(isContainer);
  for (let depth = 1; depth < MAX_JSON_DEPTH && level.length > 0; depth++) {
    level = level.flatMap((container) => Object.values(container).filter(isContainer));
  }
  for (const container of level) {
    for (const key of Object.keys(container)) {
      if (isContainer(container[key])) container[key] = null;
    }
  }
  return value;
}
