import type { TSchema } from "@sinclair/typebox";
import type { Vocabulary } from "../console/wording/vocabulary";
import { CONVERT_STEP, ROUTE_OPTIONS, STEP_KINDS } from "../src/catalog/steps";
import { CONFIG_SCHEMA } from "../src/config/schema";

function keysOf(schema: TSchema): string[] {
  return Object.entries<TSchema>(schema.properties).flatMap(([name, child]) =>
    child.properties ? keysOf(child).map((key) => `${name}.${key}`) : [name],
  );
}

/** The build writes this into the console, which is then spared the whole catalog. */
export function consoleVocabulary(): Vocabulary {
  const labels: Record<string, string> = {};
  const options = [...ROUTE_OPTIONS, ...[CONVERT_STEP, ...STEP_KINDS].flatMap((step) => step.options)];
  // Where declarations share a key, the first is the usual one.
  for (const { key, label } of options) labels[key] ??= label;
  return { labels, configKeys: keysOf(CONFIG_SCHEMA) };
}
