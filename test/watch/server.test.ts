import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { inputPath } from "../support/folders";
import { sharedService } from "../support/service";
import { tool } from "../support/tools";
import { pdfOf, proxyTo, srtOf, watched } from "./rig";

async function behindProxy(flags, intercept) {
  const user = await (await sharedService()).user();
  const proxy = proxyTo(user.url, intercept);
  const here = watched([...flags, "--server", proxy.url], { env: { CONVERTD_API_KEY: user.key } });
  const list = async (name) => (await user.get(`/v2/${name}`)).json.items;
  async function close() {
    await here.stop("SIGKILL");
    proxy[Symbol.dispose]();
  }
  return { ...here, list, [Symbol.asyncDispose]: close };
}

const refusal = (status, code) => Response.json({ error: { code, message: `It says ${code}.` } }, { status });

test("a server's troubles fail no file and run no job twice, and assets, passwords and reasons get through", async () => {
  const troubles = {
    "POST /v2/run": [
      () => refusal(401, "unauthorized"),
      () => refusal(429, "rate_limited"),
      // The job is made, but the answer is lost, and the search by tag then comes too early to find it.
      async (pass) => (await pass()).ok && new Response("Bad Gateway", { status: 502 }),
    ],
    "GET /v2/jobs?tag": Array(2).fill(() => Response.json({ items: [] })),
    "DELETE /v2/files": [() => refusal(500, "internal_error")],
  };
  const steps = JSON.stringify([{ op: "attach" }]);
  const flags = ["--steps", steps, "--set", "files=img/logo.png", "--set-file", "input_password=password"];
  await using here = await behindProxy(flags, (line, pass) =>
    Object.entries(troubles)
      .find(([start]) => line.startsWith(start))?.[1]
      .shift()?.(pass),
  );
  here.write("img/logo.png", readFileSync(inputPath("quadrants.png")));
  here.write("password", "sesame\n");
  for (const [name, password] of Object.entries({ 'a "ü".pdf': "sesame", "b.pdf": "other" })) {
    here.write("plain.pdf", await pdfOf("hello"));
    tool("qpdf", "--encrypt", password, password, "256", "--", here.path("plain.pdf"), here.path(name));
  }
  here.write('in/a "ü".pdf', readFileSync(here.path('a "ü".pdf')));
  await here.start().gets('in/done/a "ü".pdf');
  here.write("in/b.pdf", readFileSync(here.path("b.pdf")));
  await here.until(() => here.lines().length === 2 && here.journal().length === 0);

  expect(Object.values(troubles).flat()).toEqual([]);
  expect(here.visible("out")).toEqual(['a "ü".pdf']);
  expect(String(tool("pdfdetach", "-list", here.path('out/a "ü".pdf')))).toContain("logo.png");
  expect(here.text("in/failed/b.pdf.error.txt")).toContain("(wrong_password)");
  expect(here.log()).toContain("will be tried again: The server answered 502");
  expect(here.log()).not.toContain("sesame");
  expect([(await here.list("jobs")).length, await here.list("files")]).toEqual([2, []]);

  const [{ code, message }] = here.lines()[0].warnings;
  expect(here.text('in/done/a "ü".pdf.warnings.txt')).toContain(`${message} (${code})`);
  expect(here.log()).toContain(`warning: ${message}`);
});

test("a file that changes or leaves while it is converted gives no stale result, and a stop loses no job", async () => {
  let whileWaiting;
  await using here = await behindProxy(["--to", "vtt"], async (line) => {
    const act = line.includes("?wait=") ? whileWaiting : undefined;
    if (act) whileWaiting = undefined;
    await act?.();
  });
  const isIdle = () => whileWaiting === undefined && here.journal().length === 0;

  whileWaiting = () => here.write("in/a.srt", srtOf("new"));
  here.write("in/a.srt", srtOf("old"));
  await here.start().until(() => isIdle() && here.has("in/done/a.srt"));
  whileWaiting = () => rmSync(here.path("in/gone.srt"));
  here.write("in/gone.srt", srtOf("gone"));
  await here.until(isIdle);

  // SIGTERM lets the file that is under way finish.
  const stopped = Promise.withResolvers();
  whileWaiting = () => stopped.resolve(here.stop());
  here.write("in/b.srt", srtOf("b"));
  expect(await stopped.promise).toBe(0);
  expect(here.has("in/done/b.srt")).toBe(true);

  // A kill is counted against the file, and the next start collects its job.
  const killed = Promise.withResolvers();
  whileWaiting = async () => killed.resolve(await here.stop("SIGKILL"));
  here.write("in/c.srt", srtOf("c"));
  here.start();
  await killed.promise;
  expect(JSON.parse(here.text(`in/.convertd-watch/${here.journal()[0]}`)).interruptions).toBe(1);
  await here.start().until(() => isIdle() && here.has("in/done/c.srt"));

  expect(here.files("out")).toEqual(["a.vtt", "b.vtt", "c.vtt"]);
  expect(here.text("out/a.vtt")).toContain("new");
  expect([(await here.list("jobs")).length, await here.list("files")]).toEqual([5, []]);
});

test("a file waits for an OCR language that the server lacks", async () => {
  await using here = await behindProxy(["--steps", '[{"op":"ocr","languages":"tir"}]'], () => undefined);
  here.write("in/a.pdf", await pdfOf("hello"));
  await here.start().until(() => /will be tried again: .*tesseract-ocr-tir/.test(here.log()));
  expect(here.visible("in")).toEqual(["a.pdf"]);
});
