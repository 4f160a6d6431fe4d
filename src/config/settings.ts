import type { TObject, TSchema } from "@sinclair/typebox";
import { Check } from "@sinclair/typebox/value";
import { parseRange } from "../core/client-address";
import { quoted } from "../core/spelling";
import { ADDRESS_FORMS, type AddressForm } from "./addresses";
import { CONFIG_SCHEMA } from "./schema";

export type Value = string | number | boolean | string[];

/** One key of the schema. `key` is its whole dotted name, and `section` is `""` at the top of the file. */
export type Setting = { key: string; section: string; name: string; schema: TSchema };

/** What the file or the environment says about a setting, before it is checked. */
export type GivenSetting = {
  setting: Setting;
  raw: unknown;
  /** The key or variable, as the operator wrote it. */
  label: string;
  /** Whether `raw` names a file that holds the value. */
  inFile: boolean;
  /** What a relative path is relative to. */
  folder: string;
};

export function listSettings(parent: TObject = CONFIG_SCHEMA, section = ""): Setting[] {
  return Object.entries(parent.properties).flatMap(([name, schema]) => {
    const key = section === "" ? name : `${section}.${name}`;
    return schema.type === "object" ? listSettings(schema as TObject, key) : [{ key, section, name, schema }];
  });
}

/** Every key that may be written, which includes `NAME_file` for each secret. */
export function acceptedKeys(): Map<string, Pick<GivenSetting, "setting" | "inFile">> {
  const keys = new Map<string, Pick<GivenSetting, "setting" | "inFile">>();
  for (const setting of listSettings()) {
    keys.set(setting.key, { setting, inFile: false });
    if (setting.schema.secret) keys.set(`${setting.key}_file`, { setting, inFile: true });
  }
  return keys;
}

export function variableFor(key: string): string {
  return `CONVERTD_${key.replaceAll(".", "_").toUpperCase()}`;
}

/** The valid values, as words that follow "must be". */
export function expected(schema: TSchema): string {
  if (schema.expected) return schema.expected;
  if (schema.anyOf) return `one of ${schema.anyOf.map((literal: TSchema) => literal.const).join(", ")}`;
  if (schema.type === "integer") return `a whole number from ${schema.minimum} to ${schema.maximum}`;
  if (schema.type === "number") return `a number above 0, up to ${schema.maximum}`;
  if (schema.type === "boolean") return "true or false";
  return schema.addressForm ? ADDRESS_FORMS[schema.addressForm as AddressForm].expected : "text in quotes";
}

function fromText(schema: TSchema, text: string): Value | undefined {
  if (schema.anyOf) return text.toLowerCase();
  if (schema.commasOnly) return text.split(/\s*,\s*/).filter(Boolean);
  if (schema.type === "array") return text.split(/[\s,]+/).filter(Boolean);
  if (schema.type === "boolean") {
    if (/^(true|yes|on|1)$/i.test(text)) return true;
    return /^(false|no|off|0)$/i.test(text) ? false : undefined;
  }
  if (schema.type !== "string")
    return /^\d+(_\d+)*(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? Number(text.replaceAll("_", "")) : undefined;
  return schema.addressForm ? ADDRESS_FORMS[schema.addressForm as AddressForm].read(text) : text;
}

function shown(raw: unknown): string {
  if (typeof raw === "string") return quoted(raw);
  if (raw instanceof Date) return "a date";
  if (Array.isArray(raw)) return "a list";
  return typeof raw === "object" ? "a section" : String(raw);
}

/** The value to use, or the end of a sentence that says what is wrong with `raw`. */
export function checkValue(schema: TSchema, raw: unknown): { value: Value } | { fault: string } {
  const text = typeof raw === "string" ? raw.trim() : undefined;
  if (text?.includes("\uFFFD")) return { fault: "holds bytes that are not UTF-8; save it as UTF-8" };
  if (text && /\p{Cc}/u.test(text)) return { fault: "holds a line break or another control character; remove it" };
  const value = text === undefined ? raw : fromText(schema, text);
  const isValid = Check(schema, value) && (!schema.ranges || (value as string[]).every(parseRange));
  if (isValid) return { value: value as Value };
  // A wrong address may well be wrong because it has a password or a token in it.
  const confidential = schema.secret || /[@?#]/.test(text ?? "");
  return { fault: `must be ${expected(schema)}${confidential ? "" : `, not ${shown(raw)}`}` };
}
