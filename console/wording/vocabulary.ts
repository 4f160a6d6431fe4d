/** The names that the server's messages may hold, taken from their declarations. */
export type Vocabulary = {
  /** Each option's label, by its key. */
  labels: Record<string, string>;
  /** In full, such as `workers.image.timeout_seconds`. */
  configKeys: string[];
};
