import { ConvertdError } from "../../../core/errors";
import { quoted } from "../../../core/spelling";

/** A piece of the template's own HTML, or the name of the Markdown file that goes in its place. */
export type TemplatePart = { html: string } | { markdown: string };

const NAME = '("(?:[^"\\\\\\n]|\\\\.)*"|`[^`]*`)';
const CALL = new RegExp(`^toHTML\\s+${NAME}$`);
const PIPE = new RegExp(`^${NAME}\\s*\\|\\s*toHTML$`);
const COMMENT = /^\/\*.*\*\/$/s;

function nameIn(action: string): string | undefined {
  const literal = (CALL.exec(action) ?? PIPE.exec(action))?.[1];
  if (literal?.startsWith("`")) return literal.slice(1, -1);
  try {
    return literal && JSON.parse(literal);
  } catch {
    return undefined;
  }
}

function unknownAction(action: string): ConvertdError {
  const message = `The template holds ${quoted(action)}, but only actions such as {{ toHTML "file.md" }} can be filled in.`;
  return new ConvertdError("unsupported_input", message);
}

/** Reads the syntax of Go's templates, in which `{{-` and `-}}` also remove the white space beside them. */
export function templateParts(template: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let at = 0;
  let trimsStart = false;
  for (;;) {
    const open = template.indexOf("{{", at);
    const between = template.slice(at, open < 0 ? undefined : open);
    const html: string = trimsStart ? between.trimStart() : between;
    if (open < 0) return [...parts, { html }];
    const close = template.indexOf("}}", open + 2);
    if (close < 0) throw unknownAction(template.slice(open));

    const inner = template.slice(open + 2, close);
    const trimsEnd = /^-\s/.test(inner);
    trimsStart = /\s-$/.test(inner);
    parts.push({ html: trimsEnd ? html.trimEnd() : html });
    const action = inner.slice(trimsEnd ? 1 : 0, trimsStart ? -1 : undefined).trim();
    const markdown = nameIn(action);
    if (markdown) parts.push({ markdown });
    else if (!COMMENT.test(action)) throw unknownAction(`{{${inner}}}`);
    at = close + 2;
  }
}
