// Starts programs, and is killed while they are at different points of starting. Arguments: sandbox mode, mark, delay.
import { openSandbox } from "../../src/system/sandbox";

const [mode, mark, delay] = process.argv.slice(2);
const sandbox = await openSandbox(mode, []);
for (let count = 0; count < 8; count++) {
  // Like LibreOffice, it has a child of its own and never looks at its input.
  sandbox.start({ command: ["sh", "-c", `sleep 20.${mark} & wait`] }, { memoryMb: 100, fileSizeMb: 1 });
}
Bun.sleepSync(Number(delay));
process.kill(process.pid, "SIGKILL");
