import type { DataFormat } from "./record";

export const DATA_FORMATS = {
  json: {
    kind: "data",
    label: "JSON",
    mime: "application/json",
    aliases: [],
    extensions: ["json"],
    signature: { by: "code" },
  },
} as const satisfies Record<string, DataFormat>;
