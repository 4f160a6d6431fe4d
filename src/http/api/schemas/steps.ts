import { type TSchema, Type } from "@sinclair/typebox";
import { parseOption } from "../../../catalog/options/accept";
import type { OptionSpec } from "../../../catalog/options/spec";
import { CONVERT_STEP, ROUTE_OPTIONS, STEP_KINDS } from "../../../catalog/steps";
import type { StepKind } from "../../../catalog/steps/step";

// These schemas only describe. They are made from the catalog's declarations, by which the catalog also validates.

function valueSchema(spec: OptionSpec): TSchema {
  switch (spec.type) {
    case "integer":
      if (spec.orName) return Type.Unsafe({ type: ["integer", "string"], minimum: spec.min, maximum: spec.max });
      return Type.Integer({ minimum: spec.min, maximum: spec.max });
    case "number":
      return Type.Number({ minimum: spec.min, maximum: spec.max });
    case "boolean":
      return Type.Boolean();
    case "string":
      if (spec.takesJson) return Type.Unsafe({ type: ["object", "array", "string"], items: {} });
      if (spec.takesBoolean) return Type.Unsafe({ type: ["string", "integer", "boolean"] });
      return Type.String(spec.secret ? { format: "password" } : {});
    case "enum": {
      // An angle is as likely to be sent as 90 as it is as "90".
      const numbers = spec.values.filter((value) => /^\d+$/.test(value)).map(Number);
      return Type.Unsafe({
        type: numbers.length > 0 ? ["string", "integer"] : "string",
        enum: [...spec.values, ...numbers],
      });
    }
  }
}

function optionSchema(spec: OptionSpec): TSchema {
  const schema = {
    ...valueSchema(spec),
    description: spec.proOnly ? `${spec.help} Needs the Pro or Max tier.` : spec.help,
    default: spec.default === undefined ? undefined : parseOption(spec, spec.default),
  };
  return spec.required ? schema : Type.Optional(schema);
}

/** Routes may share an option's key and differ in its bounds, its default and its help. */
function routeOptionSchema(specs: OptionSpec[]): TSchema {
  const variants = new Map(specs.map(valueSchema).map((schema) => [JSON.stringify(schema), schema]));
  const description = [...new Set(specs.map(({ help }) => help))].join("\n\n");
  return Type.Optional({ ...Type.Union([...variants.values()]), description });
}

/** `page_numbers` becomes `PageNumbersStep`. */
function titleOf(op: string): string {
  return `${op.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase())}Step`;
}

function kindSchema(kind: Pick<StepKind, "op" | "summary" | "options">, routeOptions: readonly OptionSpec[]): TSchema {
  const properties: Record<string, TSchema> = { op: Type.Literal(kind.op) };
  for (const spec of kind.options) properties[spec.key] = optionSchema(spec);
  for (const [key, specs] of Map.groupBy(routeOptions, (spec) => spec.key))
    properties[key] ??= routeOptionSchema(specs);
  return Type.Object(properties, { title: titleOf(kind.op), description: kind.summary, additionalProperties: false });
}

/** Every step with its options, as a union that `op` tells apart. */
export function stepSchema(): TSchema {
  const mapping = [CONVERT_STEP, ...STEP_KINDS].map(({ op }) => [op, `#/components/schemas/${titleOf(op)}`]);
  return Type.Unsafe({
    title: "Step",
    oneOf: [kindSchema(CONVERT_STEP, ROUTE_OPTIONS), ...STEP_KINDS.map((kind) => kindSchema(kind, []))],
    discriminator: { propertyName: "op", mapping: Object.fromEntries(mapping) },
  });
}
