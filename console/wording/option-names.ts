/** Fields of a request that are no option of a step, and so have no declared label. */
const REQUEST_FIELDS: Record<string, string> = { preserve_metadata: "Keep metadata", output_name: "Result name" };

/** A word, with the path that leads to it in a request. Part of a file name or of an address does not match. */
const NAME = /(?<![\w./\\=-])((?:(?:items|steps|inputs)\[\d+\]\.|options\.)*)([a-z][a-z\d_]*)(?![\w/=-]|\.\w)/g;

const SENTENCE_START = /(^|[.?:] )$/;

/** A key such as `width` is also an ordinary word. Only its place in the sentence tells that the option is meant. */
function namesOption(before: string, after: string): boolean {
  if (/(^|[.?] )$/.test(before)) return true;
  if (/^ (must be|is required)\b/.test(after)) return SENTENCE_START.test(before);
  return /\b([Ss]et|or else) $/.test(before) && /^([.,]| to | or | and )/.test(after);
}

/** Puts each option's label in place of its key. Inside a sentence, the label stands in quotation marks. */
export function withLabels(text: string, declared: Record<string, string>): string {
  const labels = new Map(Object.entries({ ...REQUEST_FIELDS, ...declared }));
  return text.replace(NAME, (whole: string, path: string, key: string, at: number) => {
    const label = labels.get(key);
    if (!label) return whole;
    const before = text.slice(Math.max(0, at - 20), at);
    const after = text.slice(at + whole.length, at + whole.length + 20);
    if (!path && !key.includes("_") && !namesOption(before, after)) return whole;
    return SENTENCE_START.test(before) ? label : `“${label}”`;
  });
}

/** A field's help, in which a lone word may be one of the field's own values. So only keys with an underscore go. */
export function helpWithLabels(help: string, labels: Record<string, string>): string {
  return help.replace(/\b[a-z]+(?:_[a-z]+)+\b/g, (key) => (labels[key] ? `“${labels[key]}”` : key));
}
