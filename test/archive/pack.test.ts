import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { engineRig } from "../support/converter";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { attempt, tool } from "../support/tools";

const { run } = await engineRig();

function file(name, content = name) {
  const path = join(tempDir(), "content");
  writeFileSync(path, content);
  return { path, name };
}

test.each(["zip", "7z", "tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst"])(
  "packs files of any type as %s",
  async (to) => {
    const files = [file("notes.xyz"), file("Größe/表.bin"), file("empty", ""), file("notes.xyz", "second")];
    const { outputs, output, warnings } = await run(files, [{ op: "pack", to }]);
    expect(outputs.map(({ name }) => name)).toEqual([`notes.xyz.${to}`]);
    const folder = tempDir();
    tool("bsdtar", "-xf", output, "-C", folder);
    const listing = tool("find", folder, "-type", "f", "-printf", "%P %s\\n").split("\n").sort();
    expect(listing).toEqual(["Größe/表.bin 15", "empty 0", "notes (2).xyz 6", "notes.xyz 9"]);
    expect(warnings).toEqual([]);
  },
);

test("a zip deflates text, stores what is compressed, and streams a large file", async () => {
  const large = file("large.bin", Buffer.concat([randomBytes(1000), Buffer.alloc(33 << 20)]));
  const { output } = await run([{ path: samplePath("png"), name: "a.png" }, file("a.txt"), large], [{ op: "pack" }]);
  expect(tool("unzip", "-Z", output)).toMatch(/stor .* a\.png\n.* def. .* a\.txt\n.* def. .* large\.bin/);
  tool("unzip", "-t", output);
});

test("a name that an archive cannot hold changes, with a warning", async () => {
  const names = ["Re: offer.txt", "../up.txt", "a", "a/b"];
  const { output, warnings } = await run(
    names.map((name) => file(name)),
    [{ op: "pack" }],
  );
  expect(tool("unzip", "-Z1", output).split("\n")).toEqual(["Re_ offer.txt", "up.txt", "a (2)", "a/b"]);
  expect(warnings).toEqual(["names_changed"]);
});

test.each(["zip", "7z"])("a password locks a %s", async (to) => {
  const { output } = await run([file("a.txt")], [{ op: "pack", to, password: "sésame" }]);
  const sevenZip = Bun.which("7zz") ?? "7z";
  expect(tool(sevenZip, "x", "-so", "-psésame", output)).toBe("a.txt");
  expect(attempt(sevenZip, "t", "-pwrong", output).code).not.toBe(0);
});

test("a tar takes no password", async () => {
  await expect(run([file("a")], [{ op: "pack", to: "tar", password: "x" }])).rejects.toThrow("only zip and 7z");
});
