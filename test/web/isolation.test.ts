import { expect, setDefaultTimeout, test } from "bun:test";
import { engineRig } from "../support/converter";
import { textOf, written } from "./print-support";

setDefaultTimeout(90_000);

let browsersStarted = 0;
function onStart({ command }) {
  if (command.includes("browser-worker")) browsersStarted++;
}
const rig = await engineRig({ workers: { document: { memory_mb: 700 } }, onStart });

const SCRIPTED = [{ op: "convert", to: "pdf", javascript: true }];
const run = (html, request = {}) => rig.run([written(html)], SCRIPTED, request);

async function expectNextJobToWork() {
  expect(textOf((await run("<p>Next")).output)).toBe("Next");
}

test("a job sees no cookie, storage, cache or asset of the job before it, in the same browser", async () => {
  const html = `<body><script src="asset.js"></script><script>
    document.write(JSON.stringify([document.cookie, localStorage.a, sessionStorage.a, name, window.fromAsset]));
    document.cookie = "a=1; max-age=999";
    localStorage.a = sessionStorage.a = name = "1";
    document.write(" " + document.cookie + localStorage.a);
  </script>`;
  const assets = [written("fromAsset = 7", "asset.js")];
  expect(textOf((await run(html, { assets })).output)).toBe('["",null,null,"",7] a=11');
  expect(textOf((await run(html)).output)).toBe('["",null,null,"",null] a=11');
  expect(browsersStarted).toBe(1);
});

test.each(["auto", "off"])("with the sandbox %s, a page reaches no server and no file", async (sandbox) => {
  let connections = 0;
  const socket = { open: () => void connections++, data() {} };
  using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket });
  const host = `127.0.0.1:${server.port}`;
  const file = `file://${written("PRIVATE", "private.txt")}`;
  const html = `<p>Text</p><link rel=preconnect href="http://${host}"><img src="http://${host}/a.png">
    <iframe src="http://${host}/frame"></iframe><iframe src="${file}"></iframe>
    <script>new WebSocket("ws://${host}"); fetch("http://${host}/b", { method: "POST" }); open("http://${host}/c")</script>`;
  const own = sandbox === "off" ? await engineRig({ sandbox }) : rig;
  const header = `<iframe src="${file}"></iframe><img src="${file}">`;
  const { output, warnings, messages } = await own.run([written(html)], [{ ...SCRIPTED[0], header }]);
  expect([textOf(output), connections, warnings]).toEqual(["Text", 0, ["links_ignored"]]);
  expect(messages[0]).toMatch(/file:.*a\.png/);
  if (own !== rig) await own.engines.close();
});

test.each([
  ["opens dialogs", "<script>alert(1); confirm(2); prompt(3); print(); onbeforeunload = () => 'Stay'</script>"],
  ["leaves by a script", "<script>location = 'other.html'</script>"],
  ["leaves by a refresh", "<meta http-equiv=refresh content='0; url=other.html'>"],
  ["reloads itself", "<script>onload = () => location.reload()</script>"],
  ["closes itself", "<script>close()</script>"],
])("a page that %s is printed as it stands", async (_, html) => {
  expect(textOf((await run(`<p>Text</p>${html}`)).output)).toBe("Text");
});

test.each([
  ["loops", "for (;;);"],
  [
    "never finishes loading",
    "(function more() { document.write('<script src=none.js><\\/script><script>(' + more + ')()<\\/script>') })()",
  ],
  ["opens dialogs without end", "for (;;) alert(1)"],
])("a page that %s ends with its job's time", async (_, script) => {
  await expectNextJobToWork();
  const signal = AbortSignal.timeout(1500);
  await expect(run(`<p>Text<script>${script}</script>`, { signal })).rejects.toBeDefined();
  expect(signal.aborted).toBe(true);
  await expectNextJobToWork();
});

test("a page that takes too much memory fails alone", async () => {
  const script = "const kept = []; while (kept.length < 30) kept.push(new Uint8Array(5e7).fill(1)); for (;;);";
  const running = run(`<p>Text<script>${script}</script>`, { signal: AbortSignal.timeout(60_000) });
  await expect(running).rejects.toMatchObject({ code: "limit_exceeded" });
  await expectNextJobToWork();
});
