// The Debian packages of a release, as a repository that apt can read from a folder.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A newer libc6 or libsystemd0 can be installed only with the parts of the base system that pin its version. */
const BASE_SYSTEM = [
  "?essential",
  "apt",
  "locales",
  "systemd-sysv",
  "systemd-timesyncd",
  "udev",
  "libpam-systemd",
  "libnss-systemd",
];

export function packagesOf(group: "run" | "optional", root: string): string[] {
  const list = readFileSync(join(root, "scripts/debian-packages.txt"), "utf8");
  return list.match(new RegExp(`(?<=^${group} )\\S+`, "gm")) ?? [];
}

function indexEntry(folder: string, name: string): string {
  const bytes = readFileSync(join(folder, name));
  const control = execFileSync("dpkg-deb", ["--field", join(folder, name)], { encoding: "utf8" }).trimEnd();
  return `${control}\nFilename: ./${name}\nSize: ${bytes.length}\nSHA256: ${Bun.SHA256.hash(bytes, "hex")}\n`;
}

/** apt works in a state of its own in which nothing is installed, so it needs no root and leaves no dependency out. */
export function downloadDebs(packages: string[], folder: string): void {
  if (!Bun.which("apt-get")) throw new Error("--with-debs needs apt-get. Run it on the target's Debian version.");
  const state = join(folder, "state");
  for (const name of ["lists", "archives"]) mkdirSync(join(state, name, "partial"), { recursive: true });
  writeFileSync(join(state, "status"), "");
  const settings = [
    `Dir::State=${state}`,
    `Dir::State::status=${state}/status`,
    `Dir::Cache=${state}`,
    "Debug::NoLocking=true",
    "APT::Sandbox::User=root",
  ].flatMap((setting) => ["-o", setting]);
  const download = ["install", "--yes", "--download-only", "--no-install-recommends", ...packages, ...BASE_SYSTEM];
  console.error("Downloading the Debian packages.");
  for (const args of [["update"], download])
    execFileSync("apt-get", ["-qq", ...settings, ...args], { stdio: "inherit" });

  const index = readdirSync(join(state, "archives"))
    .filter((name) => name.endsWith(".deb"))
    .map((saved) => {
      // apt would decode the %3a of an epoch when it reads the name back.
      const name = saved.replace(/_\d+%3a/, "_");
      renameSync(join(state, "archives", saved), join(folder, name));
      return indexEntry(folder, name);
    });
  writeFileSync(join(folder, "Packages"), index.join("\n"));
  rmSync(state, { recursive: true });
}
