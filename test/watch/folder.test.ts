import { expect, test } from "bun:test";
import {
  appendFileSync,
  chmodSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { zipSync } from "fflate";
import { place } from "../cli/place";
import { inputPath } from "../support/folders";
import { runBinary } from "../support/service";
import { attempt, tool } from "../support/tools";
import { pdfOf, srtOf, watched } from "./rig";

test("files of every odd kind are converted, failed or left alone, and nothing is replaced", async () => {
  await using here = watched(["--to", "vtt"], { out: "in/results" });
  const long = "é".repeat(125);
  const ignored = [".a.srt", "~$a.srt", "a.srt.part", "b.TMP", "Thumbs.db", "@eaDir/a.srt", "c.srt.crdownload"];
  for (const name of ["a.srt", "x/done/b.srt", `${long}.srt`, 'q"\n\\.srt', "-future.srt", ...ignored]) {
    here.write(`in/${name}`, srtOf("first"));
  }
  const latin1 = (folder) => Buffer.concat([Buffer.from(here.path(folder)), Buffer.from("/gr\xfcn.srt", "latin1")]);
  writeFileSync(latin1("in"), srtOf("latin"));
  utimesSync(here.path("in/-future.srt"), new Date("2099-01-01"), new Date("2099-01-01"));
  here.write("in/empty.srt", "");
  here.write("in/x/picture.png", readFileSync(inputPath("quadrants.png")));
  here.write("secret.srt", srtOf("secret"));
  symlinkSync(here.path("secret.srt"), here.path("in/link.srt"));
  tool("mkfifo", here.path("in/pipe.srt"));
  await here.start().until(() => here.lines().length === 8);

  const second = await runBinary(here.args, here);
  expect([second.code, second.err]).toEqual([1, expect.stringContaining("Another convertd is watching")]);

  // The same names again, one of them by way of a temporary name, and another input with the same stem.
  here.write(`in/${long}.srt`, srtOf("second"));
  here.write("in/a.tmp", srtOf("second"));
  renameSync(here.path("in/a.tmp"), here.path("in/a.srt"));
  await here.until(() => here.lines().length === 10);
  here.write("in/a", srtOf("third"));
  await here.until(() => here.lines().length === 11);
  expect(await here.stop()).toBe(0);

  const cut = `${"é".repeat(123)} (2)`;
  const stems = ["-future", "a (2)", "a (3)", "a", "grün", 'q"__', "x/done/b", long, cut];
  expect(here.visible("in/results")).toEqual(stems.map((stem) => `${stem}.vtt`).sort());
  const words = ["a", "a (2)", "a (3)"].map((stem) => here.text(`in/results/${stem}.vtt`).trim().split("\n").at(-1));
  expect(words).toEqual(["first", "second", "third"]);
  expect([here.text("in/done/a.srt"), here.text("in/done/a (2).srt")]).toEqual([srtOf("first"), srtOf("second")]);
  expect([existsSync(latin1("in/done")), here.has("in/done/x/done/b.srt")]).toEqual([true, true]);
  expect(here.visible("in/failed")).toEqual([
    "empty.srt",
    "empty.srt.error.txt",
    "x/picture.png",
    "x/picture.png.error.txt",
  ]);
  expect(here.text("in/failed/empty.srt.error.txt")).toBe("The file is empty. (unsupported_input)\n");
  expect(here.text("in/failed/x/picture.png.error.txt")).toContain("image/png");
  expect(ignored.filter((name) => !here.has(`in/${name}`))).toEqual([]);
  expect(here.log().match(/link.srt is left alone: It is a symbolic link/g)).toHaveLength(1);
  expect(here.log()).toContain("pipe.srt is left alone");
  expect([here.journal(), readdirSync(here.env.TMPDIR)]).toEqual([[], []]);
});

test("it waits for a file that is open, cut short, preallocated or empty, and gives out all its parts", async () => {
  const steps = JSON.stringify([{ op: "rotate" }, { op: "split" }]);
  await using here = watched(["--steps", steps, "--set", "rotate.angle=90"], { patience: 600 });
  const pdf = await pdfOf("one", "two");
  const half = pdf.subarray(0, pdf.length / 2);
  // The engine would repair the first of these, and say nothing of what is still to come.
  const waiting = {
    cut: pdf.subarray(0, -20),
    allocated: Buffer.concat([half], pdf.length),
    empty: "",
    bad: "\x01\x02\x03",
  };
  for (const [name, bytes] of Object.entries(waiting)) here.write(`in/${name}.pdf`, bytes);
  const open = openSync(here.path("in/open.pdf"), "w");
  writeSync(open, pdf);
  here.write("in/whole.pdf", pdf);
  here.write("out/whole-2.pdf", "someone else's");
  await here.start().gets("in/done/whole.pdf");
  await here.says("open.pdf waits until the program");
  expect(here.visible("out")).toEqual(["whole-1 (2).pdf", "whole-2 (2).pdf", "whole-2.pdf"]);

  closeSync(open);
  for (const name of Object.keys(waiting)) writeFileSync(here.path(`in/${name}.pdf`), pdf);
  await here.until(() => here.lines().length === 6 && here.journal().length === 0);
  expect(here.visible("out")).toHaveLength(13);
  expect([here.words("out/cut-2.pdf"), here.words("out/allocated-1.pdf")]).toEqual([["two"], ["one"]]);
  expect(String(tool("pdfinfo", here.path("out/open-1.pdf")))).toMatch(/Page rot:\s+90/);
  expect(statSync(here.path("out/open-1.pdf")).mode).toBe(statSync(here.path("out/whole-2.pdf")).mode);
  expect(here.has("in/failed")).toBe(false);
});

test("an archive's files appear as one folder, and no link in the output folder is followed", async () => {
  await using here = watched(["--steps", '[{"op": "unpack"}]']);
  here.write("in/sub/a.zip", zipSync({ "x.txt": Buffer.from("x"), "deep/y.txt": Buffer.from("y") }));
  for (const folder of ["elsewhere", "out"]) mkdirSync(here.path(folder));
  symlinkSync(here.path("elsewhere"), here.path("out/sub"));
  await here.start().gets("in/done/sub/a.zip");
  expect(here.visible("out")).toEqual(["sub (2)/a/deep/y.txt", "sub (2)/a/x.txt"]);
  expect(here.files("elsewhere")).toEqual([]);
});

const UNSHARE = ["unshare", "--map-root-user", "--mount"];
const canMount = attempt(...UNSHARE, "mount", "-t", "tmpfs", "tmpfs", place({}).cwd).code === 0;
if (!canMount) console.warn("\nWARNING: THE WATCHER'S MOUNT TEST IS SKIPPED. No mount namespace can be made here.\n");

test.skipIf(!canMount)(
  "it waits while the output's file system is full or unmounted, or the input is gone",
  async () => {
    const script = 'mkdir out share && mount -t tmpfs -o size=64k tmpfs share && mount --bind share out && exec "$@"';
    await using here = watched(["--to", "vtt"], { wrap: [...UNSHARE, "sh", "-c", script, "sh"] });
    const inside = (line) =>
      tool(
        "nsenter",
        "-t",
        `${here.pid()}`,
        "-U",
        "-m",
        "--preserve-credentials",
        "sh",
        "-c",
        `cd ${here.cwd} && ${line}`,
      );
    await here.start().says("Watching");

    inside("head -c 64k /dev/zero > share/ballast");
    here.write("in/a.srt", srtOf("a"));
    await here.says("out is full");
    await here.until(() => String(inside("ls share/.convertd-results")).trim() === "");
    inside("rm share/ballast");
    await here.until(() => here.has("in/done/a.srt") && here.journal().length === 0);

    inside("umount -l out");
    here.write("in/b.srt", srtOf("b"));
    await here.says("out is gone");
    renameSync(here.path("in"), here.path("away"));
    await here.says("in is gone");
    inside("mount --bind share out");
    rmSync(here.path("away/.convertd-watch/lock"));
    renameSync(here.path("away"), here.path("in"));
    await here.gets("in/done/b.srt");
    expect(String(inside("ls share")).trim()).toBe("a.vtt\nb.vtt");
    expect([here.files("out"), here.has("in/failed")]).toEqual([[], false]);
  },
);

test("a start goes on from each point at which a kill can come", async () => {
  await using here = watched(["--to", "vtt"]);
  const input = srtOf("converted again");
  /** Lays out what a kill left. `staged` says which of the two results had not been given out. */
  function left(name, { at, staged, ...fields }) {
    const id = crypto.randomUUID();
    const verdict = { results: [`${name}-1.vtt`, `${name}-2.vtt`], warnings: [], error: null };
    const known = { id, path: `${name}.srt`, sha256: Bun.SHA256.hash(input, "hex"), interruptions: 0, isSent: false };
    here.write(`in/.convertd-watch/${id}.json`, JSON.stringify({ ...known, isClosing: false, verdict, ...fields }));
    const held = `in/.convertd-watch/${id}.input`;
    if (at) here.write(at === "held" ? held : `in/${name}.srt`, input);
    for (const part of staged ? [".staged", ...staged.map((index) => `${index}.part`)] : []) {
      here.write(`out/.convertd-results/${id}/${part}`, "staged");
    }
    return held;
  }
  left("staged", { at: "place", staged: [0, 1] });
  left("held", { at: "held", staged: [0, 1] });
  left("half", { at: "held", staged: [1], isClosing: true });
  left("taken", { at: "held", staged: [], isClosing: true });
  left("again", { at: "place", staged: [], isClosing: true });
  left("withdrawn", { staged: [0, 1] });
  left("wiped", { at: "held", isClosing: true });
  appendFileSync(here.path(left("grown", { at: "held", staged: [0, 1] })), "\n");
  left("poison", { at: "place", verdict: undefined, interruptions: 6 });
  const error = { code: "wrong_password", message: "The flags were wrong then." };
  left("mended", { at: "place", verdict: { results: [], warnings: [], error } });
  await here.start().until(() => here.lines().length === 9 && here.journal().length === 0);

  const stems = ["again", "grown", "half-2", "held-1", "held-2", "mended", "staged-1", "staged-2", "wiped"];
  expect(here.files("out")).toEqual(stems.map((stem) => `${stem}.vtt`));
  const done = ["again", "grown", "half", "held", "mended", "staged", "taken", "wiped"].map(
    (stem) => `done/${stem}.srt`,
  );
  expect(here.visible("in")).toEqual([...done, "failed/poison.srt", "failed/poison.srt.error.txt"]);
  expect(here.text("in/failed/poison.srt.error.txt")).toContain("killed 6 times");
});

test("wrong flags stop the start, before any file is touched", async () => {
  const here = place({ "in/a.png": "quadrants.png" });
  for (const [line, message] of [
    ["--out out", "Give --to or --steps"],
    ["--out in/. --to jpg", "must not be the watched folder"],
    ["--out out --to jpg --set widht=3", "widht"],
    ['--out out --steps [{"op":"watermark","image":"logo.png"}]', "logo.png"],
  ]) {
    const { code, err } = await here.run(`watch in ${line}`);
    expect([code, err]).toEqual([2, expect.stringContaining(message)]);
  }
  expect(here.files()).toEqual(["in/a.png"]);

  const { code, err } = await here.run('watch in --out out --steps [{"op":"ocr","languages":"tir"}]');
  expect([code, err]).toEqual([2, expect.stringContaining("tesseract-ocr-tir")]);
});

test("files that could not be moved away wait, unconverted, until their folder may be written", async () => {
  const asAnyUser = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"];
  await using here = watched(["--to", "vtt"], { wrap: process.geteuid() === 0 ? asAnyUser : [] });
  here.write("in/closed/a.srt", srtOf("a"));
  chmodSync(here.path("in/closed"), 0o555);
  try {
    await here.start().says("closed wait until the watcher may write");
    expect(here.journal()).toEqual([]);
  } finally {
    chmodSync(here.path("in/closed"), 0o755);
  }
  await here.gets("in/done/closed/a.srt", "out/closed/a.vtt");
});

test("convert --skip-existing converts only what has no output, and succeeds if that is nothing", async () => {
  const here = place({});
  for (const name of ["in/a.srt", "in/b.srt"]) here.write(name, srtOf("new"));
  here.write("out/a.vtt", "old");
  async function statuses() {
    const { code, out } = await here.run("convert in --to vtt -o out --skip-existing --json");
    return [code, ...out.split("\n").map((line) => JSON.parse(line).status)];
  }
  expect(await statuses()).toEqual([0, "skipped", "completed"]);
  expect(await statuses()).toEqual([0, "skipped", "skipped"]);
  expect(readFileSync(here.path("out/a.vtt"), "utf8")).toBe("old");
});
