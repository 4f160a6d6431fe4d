import { type FormatId, splitExtension } from "./formats";

// A file's name inside a job may hold folders, with "/" between them.

export function baseName(name: string): string {
  return name.split(/[/\\]/).pop() ?? "";
}

function splitName(name: string): { folder: string; stem: string; extension: string } {
  const folder = name.slice(0, name.lastIndexOf("/") + 1);
  const base = name.slice(folder.length);
  const { stem } = splitExtension(base);
  return { folder, stem, extension: base.slice(stem.length) };
}

/** The name of a result: its input's folder and stem, a suffix such as "-2", and the new extension. */
export function resultName(inputName: string, suffix: string, format: FormatId): string {
  const { folder, stem } = splitName(inputName);
  return `${folder}${stem || "converted"}${suffix}.${format}`;
}

/** Unlike `splitName`, this also knows an extension that no format has. */
export function splitAnyExtension(name: string): { start: string; extension: string } {
  const extension = splitName(name).extension || (/(?<=[^/.])\.[^./]{1,10}$/.exec(name)?.[0] ?? "");
  return { start: name.slice(0, name.length - extension.length), extension };
}

/** Gives a result the stem that the job asked for. "all.pdf" means the same as "all" for a PDF. */
export function withStem(name: string, wanted: string, suffix: string): string {
  const { extension } = splitAnyExtension(name);
  const hasExtension = extension !== "" && wanted.toLowerCase().endsWith(extension.toLowerCase());
  const stem = hasExtension ? wanted.slice(0, -extension.length) : wanted;
  return `${splitName(name).folder}${stem}${suffix}${extension}`;
}

/** Numbers the repeats as a file manager would: a.pdf, a (2).pdf. A name that occurs once never changes. */
export function withDistinctNames<File extends { name: string }>(files: readonly File[]): File[] {
  const taken = new Set(files.map(({ name }) => name));
  const lastNumber = new Map<string, number>();
  return files.map((file) => {
    let number = lastNumber.get(file.name);
    if (number === undefined) {
      lastNumber.set(file.name, 1);
      return file;
    }
    const { start, extension } = splitAnyExtension(file.name);
    let name = file.name;
    while (taken.has(name)) name = `${start} (${++number})${extension}`;
    taken.add(name);
    lastNumber.set(file.name, number);
    return { ...file, name };
  });
}

/** Completes "NAME must be …" for a name that is not a plain relative path, such as img/logo.png. */
export function relativeNameProblem(name: string): string | undefined {
  if (!name.isWellFormed() || /[\p{Cc}\\]/u.test(name)) return "free of backslashes and control characters";
  const parts = name.split("/");
  if (parts.some((part) => part === "" || part === "." || part === "..")) {
    return 'a name or a relative path, such as img/logo.png, with no empty, "." or ".." part';
  }
  if (name.length > 1024 || parts.some((part) => part.length > 255)) {
    return "at most 1,024 characters long, and 255 between slashes";
  }
  return undefined;
}
