/** What the config calls the engines. */
export const ENGINE_NAMES = [
  "libreoffice",
  "chromium",
  "image",
  "media",
  "pdf",
  "archive",
  "tables",
  "text",
  "markdown",
  "extract",
  "mail",
] as const;

export type EngineName = (typeof ENGINE_NAMES)[number];
