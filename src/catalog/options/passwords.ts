import { type OptionFault, option } from "./spec";

/** 7-Zip opens no zip with a longer one. */
const MAX_ZIP_PASSWORD_BYTES = 99;

/** PDF's AES-256 reads no more than this. */
const MAX_PASSWORD_BYTES = 127;

function checkPassword(value: string, maxBytes: number): string | undefined {
  const fits = value !== "" && Buffer.byteLength(value) <= maxBytes && value.isWellFormed() && !/\p{Cc}/u.test(value);
  return fits ? undefined : `1 to ${maxBytes} bytes of text, with no line break or other control character`;
}

export const PASSWORD = option({
  key: "password",
  label: "Password",
  group: "Security",
  help: "Encrypts the result with AES-256.",
  type: "string",
  proOnly: true,
  secret: true,
  check: (value) => checkPassword(value, MAX_PASSWORD_BYTES),
});

export const INPUT_PASSWORD = option({
  key: "input_password",
  label: "Input password",
  group: "Security",
  help: "Opens a locked file. A rar or a ppt cannot be unlocked.",
  type: "string",
  secret: true,
  check: (value) => checkPassword(value, 1024),
});

export function checkZipPassword(password: unknown): OptionFault | undefined {
  if (Buffer.byteLength(String(password ?? "")) <= MAX_ZIP_PASSWORD_BYTES) return undefined;
  return { key: "password", problem: `at most ${MAX_ZIP_PASSWORD_BYTES} bytes for a zip, or 7-Zip cannot open it` };
}

export const OWNER_PASSWORD = option({
  ...PASSWORD,
  key: "owner_password",
  label: "Owner password",
  help: "Opens the PDF without its restrictions. Without it, nobody can lift them.",
});

export const PASSWORD_IS_OWNER = option({
  key: "password_is_owner",
  label: "Password is the owner's",
  group: "Security",
  help: "Makes password the owner's too, so that a viewer lifts the restrictions for whoever has it.",
  type: "boolean",
});

function permission<const Key extends string>(key: Key, label: string, help: string) {
  return option({ key, label, group: "Security", help, type: "boolean", default: "true" });
}

export const ALLOW_PRINT = permission("allow_print", "Allow printing", "Lets readers print.");
export const ALLOW_COPY = permission("allow_copy", "Allow copying", "Lets readers copy text and pictures.");
export const ALLOW_EDIT = permission("allow_edit", "Allow editing", "Lets readers edit, comment and fill in fields.");

function partOfEditing<const Key extends string>(key: Key, label: string, help: string) {
  return option({ key, label, group: "Security", help: `${help} Default: as allow_edit.`, type: "boolean" });
}

export const ALLOW_COMMENTS = partOfEditing("allow_comments", "Allow comments", "Lets readers add comments.");
export const ALLOW_FORMS = partOfEditing("allow_forms", "Allow filling in", "Lets readers fill in fields.");
export const ALLOW_ASSEMBLY = partOfEditing(
  "allow_assembly",
  "Allow assembling",
  "Lets readers add, remove and turn pages.",
);
