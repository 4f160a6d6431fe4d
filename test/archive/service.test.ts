import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { input, run, saved } from "../jobs/api-client";
import { MARKER, sharedClamd } from "../support/clamd";
import { fileAt, ok, refused } from "../support/client";
import { tempDir } from "../support/folders";
import { startService } from "../support/service";
import { tool } from "../support/tools";

const service = await startService({ clamd: await sharedClamd() });
const user = service.admin();

function sevenZipOf(files, ...flags) {
  const folder = tempDir();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const path = join(tempDir(), "files.7z");
  tool(Bun.which("7zz") ?? "7z", "a", ...flags, path, `${folder}/.`);
  return fileAt(path);
}

const INFECTED = { "a.txt": "clean", "b.txt": `${"padding ".repeat(100)}${MARKER}` };

test("unpack catches what the scanner could not see in a bzip2 7z", async () => {
  const archive = sevenZipOf(INFECTED, "-m0=bzip2");
  const { id } = await user.upload(archive);
  expect(ok(await user.get(`/v2/files/${id}/facts`))).toMatchObject({ format: "7z", entries: 2, encrypted: false });
  refused(await run(user, [archive], [{ op: "unpack" }]), 422, "malware_detected");
});

test("what a password hid is scanned, by convert and by unpack", async () => {
  const archive = sevenZipOf(INFECTED, "-psecret", "-mhe=on");
  for (const step of [{ op: "convert", to: "zip" }, { op: "unpack" }]) {
    refused(await run(user, [archive], [{ ...step, input_password: "secret" }]), 422, "malware_detected");
  }
});

test("an empty file and one of an unknown type pass unpack, with and without pack", async () => {
  const archive = sevenZipOf({ "10.bin": Buffer.from([0, 1, 2, 255]), "2.txt": "" });
  for (const steps of [[{ op: "unpack" }], [{ op: "unpack" }, { op: "pack" }]]) {
    const zip = saved(await run(user, [archive], steps), "a.zip");
    expect(tool("unzip", "-l", zip)).toMatch(/ 0 .* 2\.txt\n +4 .* 10\.bin\n/);
  }
});

test("packs converted files", async () => {
  const steps = [
    { op: "convert", to: "jpg" },
    { op: "pack", to: "tar.gz" },
  ];
  const reply = await run(user, [input("quadrants.png"), input("animated.gif")], steps);
  expect(tool("tar", "-tf", saved(reply, "a.tar.gz"))).toBe("quadrants.jpg\nanimated.jpg");
});
