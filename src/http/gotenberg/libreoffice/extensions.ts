import { splitExtension } from "../../../catalog/formats";
import { findRoute } from "../../../catalog/routes";
import { quoted } from "../../../core/spelling";
import { refuse } from "../fields";
import { documents, extensionOf } from "../files";
import type { Form, SentFile } from "../route";

/** Gotenberg takes these too. They belong to no one format, so the content decides, and text is printed as it is. */
const DECIDED_BY_CONTENT = "bib fopd ltx odd xlw xml".split(" ");

/** Gotenberg takes these, and we cannot read them. Some are text, which would be printed as source code. */
const UNREAD_EXTENSIONS = `
  123 602 abw cdr cgm cmx cwk dif dxf eps hwp lwp mcw met mml mw odm oth pcd pct pcx pdb psw pwp pxl ras sda sdc sdd sdp
  sgl slk smf svm swf sxg sxm uof uop uos vdx vor wb2 wpg xbm xpm zabw`
  .trim()
  .split(/\s+/);

function isConvertible({ name }: SentFile): boolean {
  const { format, variantOf } = splitExtension(name);
  return findRoute(format ?? variantOf, "pdf") !== undefined || DECIDED_BY_CONTENT.includes(extensionOf(name).slice(1));
}

/** The files to convert, in Gotenberg's order. One with an unknown extension is left out, as it is there. */
export function officeFiles(form: Form): SentFile[] {
  const sent = documents(form);
  const unread = sent.find(({ name }) => UNREAD_EXTENSIONS.includes(extensionOf(name).slice(1)));
  if (unread) refuse("files", `has ${quoted(unread.name)}, and files of that type cannot be converted`);
  const files = sent.filter(isConvertible);
  if (files.length === 0) refuse("files", "needs a file whose name ends in a known extension, such as .docx or .xlsx");
  return files;
}
