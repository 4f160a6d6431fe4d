type Write = (fields: Record<string, unknown>, message: string) => void;

export type Log = { debug: Write; info: Write; warn: Write; error: Write };
