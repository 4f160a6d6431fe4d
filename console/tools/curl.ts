import { passwordsOf } from "./chain";
import type { Recipe } from "./records";
import { toolFor } from "./tools";

type Chain = Pick<Recipe, "steps" | "passwords">;

/** One word for a POSIX shell, in which nothing is expanded. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The shell variable that holds a password, such as PDF_PASSWORD. */
export function variableFor(path: string): string {
  return `PDF_${path.slice(path.lastIndexOf(".") + 1).toUpperCase()}`;
}

/** A shell word that gives the variable's value, escaped for the inside of a JSON string. */
function escapedVariable(name: string): string {
  return `"$(printf %s "$${name}" | sed 's/["\\\\]/\\\\&/g')"`;
}

function stepsWord(chain: Chain): string {
  const words: string[] = [];
  let text = "steps=[";
  for (const [index, step] of chain.steps.entries()) {
    // The object stays open for its passwords.
    text += (index > 0 ? "," : "") + JSON.stringify(step).slice(0, -1);
    for (const key of passwordsOf(chain, index)) {
      words.push(quoted(`${text},"${key}":"`), escapedVariable(variableFor(key)));
      text = '"';
    }
    text += "}";
  }
  return [...words, quoted(`${text}]`)].join("");
}

/** Inside curl's own quotes, a comma or a semicolon is part of the name. */
function assetPart(name: string): string {
  return `-F ${quoted(`asset=@"${name.replace(/["\\]/g, "\\$&")}"`)}`;
}

/** The command that runs a recipe through /v2/run. The key and any password come from shell variables. */
export function curlLine(chain: Chain, runUrl: string): string {
  const ops = chain.steps.map(({ op }) => op);
  const files = ops.includes("merge") ? ["first.pdf", "second.pdf"] : ["input.pdf"];
  const assets = new Set(chain.steps.flatMap((step) => step[toolFor(step.op).asset ?? ""] ?? []));
  const givesParts = ops.lastIndexOf("split") > ops.lastIndexOf("merge");
  return [
    'curl --fail-with-body -H "Authorization: Bearer $KEY"',
    ...files.map((name) => `-F file=@${name}`),
    ...[...assets].map((name) => assetPart(String(name))),
    // -F would cut the value at a semicolon, which a split's ranges hold.
    `--form-string ${stepsWord(chain)}`,
    `-o result.${givesParts ? "zip" : "pdf"}`,
    quoted(runUrl),
  ].join(" ");
}
