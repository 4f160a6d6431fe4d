// Writes dist/convertd-linux-x64.tar.gz, which holds all that an installation needs.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Command } from "commander";
import { downloadDebs, packagesOf } from "./release-debs";
import { thirdPartyLicences } from "./release-licences";

type Options = { out: string; executable?: string; withMinio?: boolean; withDebs?: boolean; withOptional?: boolean };

const NAME = "convertd-linux-x64";
const root = join(import.meta.dir, "..");
const COPIED = [
  "install.sh",
  "config.example.toml",
  "LICENSE",
  "README.md",
  "docs",
  "embedded/systemd/convertd.service",
  "embedded/systemd/convertd-watch@.service",
];

function findMinio(): string {
  const path = Bun.which(process.env.MINIO_BIN || "minio") ?? join(root, ".tools/minio/bin/minio");
  if (existsSync(path)) return path;
  throw new Error("--with-minio needs MinIO. Put minio on PATH, or name it in MINIO_BIN.");
}

function checksums(folder: string, names: string[]): Buffer {
  return execFileSync("sha256sum", ["--", ...names.sort()], { cwd: folder });
}

async function fill(folder: string, options: Options): Promise<void> {
  const minio = options.withMinio ? findMinio() : undefined;
  const executable = join(folder, "convertd");
  if (options.executable) cpSync(options.executable, executable, { dereference: true });
  else execFileSync(process.execPath, [join(root, "scripts/build.ts"), executable]);
  if (minio) cpSync(minio, join(folder, "minio"), { dereference: true });
  for (const path of COPIED) cpSync(join(root, path), join(folder, basename(path)), { recursive: true });
  chmodSync(join(folder, "install.sh"), 0o755);
  const needed = packagesOf("run", root);
  const optional = packagesOf("optional", root);
  writeFileSync(join(folder, "debian-packages.txt"), `${needed.join("\n")}\n`);
  writeFileSync(join(folder, "debian-packages-optional.txt"), `${optional.join("\n")}\n`);
  writeFileSync(join(folder, "THIRD-PARTY-LICENSES.txt"), await thirdPartyLicences(root, minio));
  const packed = [...needed, ...(options.withOptional ? optional : []), "clamav-daemon"];
  if (options.withDebs) downloadDebs(packed, join(folder, "debs"));
  writeFileSync(join(folder, "SHA256SUMS"), checksums(folder, [...new Bun.Glob("**").scanSync(folder)]));
}

async function release(options: Options): Promise<void> {
  if (options.withOptional && !options.withDebs) throw new Error("--with-optional needs --with-debs.");
  const out = resolve(options.out);
  const archive = `${NAME}.tar.gz`;
  mkdirSync(out, { recursive: true });
  const stage = mkdtempSync(join(out, ".release-"));
  try {
    mkdirSync(join(stage, NAME));
    await fill(join(stage, NAME), options);
    const tidy = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=u+rw,go=rX"];
    execFileSync("tar", [...tidy, "-I", Bun.which("pigz") ?? "gzip", "-cf", archive, NAME], { cwd: stage });
    renameSync(join(stage, archive), join(out, archive));
    writeFileSync(join(out, `${archive}.sha256`), checksums(out, [archive]));
    console.error(`Wrote ${join(out, archive)}`);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

const command = new Command("npm run release --")
  .option("--with-minio", "add the MinIO named by MINIO_BIN, or the one on PATH")
  .option("--with-debs", "add the Debian packages and all that they depend on")
  .option("--with-optional", "with --with-debs, also add the engines for rare formats")
  .option("--executable <file>", "pack this build of the checkout instead of making one")
  .option("--out <folder>", "where to write the archive", join(root, "dist"));

await release(command.parse().opts<Options>()).catch((error: Error) => {
  console.error(`release: ${error.message}`);
  process.exitCode = 1;
});
