import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ENGINE_ENV, findProgram, isInSystemFolder } from "./platform";

// An engine may be installed outside the system's folders, such as in /opt or in a conda environment.
// The sandbox then shows the program and its libraries, and nothing else of the folder that it lives in.

/** The programs that the server or its workers start by name. */
const ENGINE_PROGRAMS = [
  ...[
    "ffmpeg",
    "ffprobe",
    "soffice",
    "chromium-headless-shell",
    "fc-list",
    "fc-cache",
    "fc-match",
    "tiffcp",
    "tiff2rgba",
  ],
  ...["qpdf", "pdftoppm", "pdftocairo", "pdftotext", "pdfinfo", "pdfimages", "pdffonts", "pdfdetach", "tesseract"],
  ...["dcraw_emu", "raw-identify", "cjxl", "djxl", "jxlinfo", "opj_decompress", "opj_dump", "convert"],
  ...["bsdtar", "7zz", "7z", "pigz", "gzip", "lbzip2", "bzip2", "xz", "zstd"],
];

/** Exists only in the sandbox, and holds a link to each of these programs. */
const LINKS_FOLDER = "/run/engines";

/** Not the whole prefix, which may be a home folder. */
const PARTS_OF_PREFIX = ["lib", "lib64", "libexec", "share/poppler", "share/tessdata", "share/fontconfig", "etc/fonts"];

export type OutsidePrograms = {
  /** The PATH on which a sandboxed process finds the same programs as the server. */
  searchPath: string;
  read: string[];
  links: { path: string; target: string }[];
  /** Where the sandbox has the program of this name, if it is one of these. */
  pathOf(name: string): string | undefined;
};

/** What a program may load, judging by where its real file is. */
function companionsOf(program: string): string[] {
  const folder = dirname(program);
  if (basename(program) === "soffice" && basename(folder) === "program") return [dirname(folder)];
  const prefix = /^s?bin$/.test(basename(folder)) ? dirname(folder) : folder;
  const librariesBeside = listFolder(folder).filter((name) => /\.so(\.\d+)*$/.test(name));
  return [
    ...PARTS_OF_PREFIX.map((part) => join(prefix, part)),
    ...librariesBeside.map((name) => join(folder, name)),
  ].filter((path) => existsSync(path));
}

function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A user may have the right to run a program without the right to list its folder.
    return [];
  }
}

export function findOutsidePrograms(): OutsidePrograms {
  const targets = new Map<string, string>();
  for (const name of ENGINE_PROGRAMS) {
    const found = findProgram(name);
    if (!found) continue;
    const target = realpathSync(found);
    const isUsualOne = found === Bun.which(name, { PATH: ENGINE_ENV.PATH }) && isInSystemFolder(target);
    if (!isUsualOne) targets.set(name, target);
  }
  const outside = [...targets.values()].filter((target) => !isInSystemFolder(target));
  const needed = [...new Set(outside.flatMap((program) => [program, ...companionsOf(program)]))];
  // Only real paths are mounted, so that the sandbox can tell when one holds the data directory.
  const resolved = needed.map((path) => ({ path, target: realpathSync(path) }));
  return {
    searchPath: targets.size > 0 ? `${LINKS_FOLDER}:${ENGINE_ENV.PATH}` : ENGINE_ENV.PATH,
    read: [...new Set(resolved.map(({ target }) => target))].filter((path) => !isInSystemFolder(path)),
    links: [
      ...[...targets].map(([name, target]) => ({ path: join(LINKS_FOLDER, name), target })),
      ...resolved.filter(({ path, target }) => path !== target),
    ],
    pathOf: (name) => (targets.has(name) ? join(LINKS_FOLDER, name) : undefined),
  };
}
