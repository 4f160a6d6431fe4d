import type { Task } from "../../../catalog/engine";

/** Where LibreOffice is told that the file lies, so that fields and relative links hold no path of the server's. */
export function shownUrl({ inputName, source }: Task): string {
  const name = inputName.toWellFormed().replace(/^.*[/\\]|\p{Cc}/gsu, "");
  return `file:///uploaded/${encodeURIComponent(/[^.]/.test(name) ? name : `document.${source}`)}`;
}
