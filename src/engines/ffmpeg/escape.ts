/** Escapes a value twice: once for the filter's options, and once for the graph around them. */
export const escaped = (value: string): string => value.replace(/[\\':]/g, "\\$&").replace(/[\\'[\],;]/g, "\\$&");
