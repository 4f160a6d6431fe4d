import { Type } from "@sinclair/typebox";
import { FAMILIES } from "../../../core/families";
import { mapOf, oneOf, Values } from "./values";

export const OptionDescriptor = Type.Object(
  {
    key: Type.String(),
    label: Type.String(),
    type: oneOf(["integer", "number", "enum", "boolean", "string"]),
    values: Type.Optional(Type.Array(Type.String())),
    min: Type.Optional(Type.Number()),
    max: Type.Optional(Type.Number()),
    step: Type.Optional(Type.Number()),
    orName: Type.Optional(Type.Boolean({ description: "It also takes a name in place of the number." })),
    default: Type.Optional(Type.String()),
    required: Type.Optional(Type.Boolean()),
    proOnly: Type.Boolean(),
    jobOnly: Type.Optional(Type.Boolean({ description: "A job's convert step takes it, and a conversion does not." })),
    secret: Type.Boolean({ description: "A password: never echoed." }),
    group: Type.String(),
    help: Type.String(),
  },
  { title: "OptionDescriptor" },
);

export const TargetEntry = Type.Object(
  {
    worker: oneOf(FAMILIES),
    freeAllowed: Type.Boolean(),
    presets: Type.Array(Type.Object({ id: Type.String(), label: Type.String(), params: Values }, { title: "Preset" })),
    options: Type.Array(OptionDescriptor),
  },
  { title: "TargetEntry" },
);

export const FormatMatrix = Type.Object(
  { formats: mapOf(mapOf(TargetEntry)) },
  { title: "FormatMatrix", description: "By source MIME type, then by target format." },
);
