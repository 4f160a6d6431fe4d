// The notices for what a release holds. The bundler says which packages those are.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** Licences that the native libraries name but do not ship. */
const SHARED_TEXTS = ["LGPL-2", "LGPL-2.1", "LGPL-3", "GPL-3", "MPL-2.0", "Apache-2.0"];

const read = (...path: string[]): string => readFileSync(join(...path), "utf8").trim();
const section = (title: string, ...parts: string[]): string => [`${"=".repeat(80)}\n${title}`, ...parts].join("\n\n");

async function bundledPackages(root: string): Promise<string[]> {
  const { metafile } = await Bun.build({
    entrypoints: [join(root, "src/main.ts")],
    target: "bun",
    splitting: true,
    metafile: true,
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const folders = Object.keys(metafile?.inputs ?? {}).flatMap(
    (path) => resolve(path).match(/^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  return [...new Set(folders)].sort();
}

function packageNotice(folder: string): string {
  const { name, version, license, author, repository } = JSON.parse(read(folder, "package.json"));
  const texts = [...new Bun.Glob("{,libheif*/}*").scanSync(folder)]
    .filter((path) => /(^|[/.])(licen[cs]e|copying|notice)/i.test(path))
    .sort()
    .map((path) => read(folder, path));
  // The README of libvips's package is its list of libraries and their licences.
  if (existsSync(join(folder, "versions.json"))) texts.push(read(folder, "README.md"), read(folder, "versions.json"));
  const origin = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join(", ");
  return section(`${name} ${version} (${license ?? "see below"})`, origin, ...texts);
}

function bunNotice(): string {
  return section(
    `Bun ${Bun.version} (MIT)`,
    "The runtime, by Oven. It links JavaScriptCore and WebKit (LGPL-2), TinyCC (LGPL-2.1) and other libraries.",
    `Their list, and how to relink them: https://github.com/oven-sh/bun/blob/bun-v${Bun.version}/LICENSE.md`,
  );
}

function minioNotice(program: string): string {
  const about = execFileSync(program, ["--version"], { encoding: "utf8" }).trim();
  return section("MinIO (AGPL-3.0), a separate program", about, "Source and licence: https://github.com/minio/minio");
}

function sharedTexts(): string[] {
  const folder = "/usr/share/common-licenses";
  const present = existsSync(folder) ? readdirSync(folder) : [];
  return SHARED_TEXTS.map((name) =>
    section(name, present.includes(name) ? read(folder, name) : `https://spdx.org/licenses/${name}`),
  );
}

export async function thirdPartyLicences(root: string, minio: string | undefined): Promise<string> {
  return `${[
    "convertd's executable contains the software below. Each Debian package carries its own notice.",
    bunNotice(),
    ...(await bundledPackages(root)).map(packageNotice),
    ...(minio ? [minioNotice(minio)] : []),
    ...sharedTexts(),
  ].join("\n\n")}\n`;
}
