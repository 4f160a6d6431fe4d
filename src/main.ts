/** The sandboxed workers that this executable starts itself as. Each loads only its own code, to start quickly. */
const WORKERS: Record<string, () => Promise<{ runWorker(): Promise<void> }>> = {
  "archive-worker": () => import("./engines/archive/worker"),
  "browser-worker": () => import("./engines/chromium/worker"),
  "image-worker": () => import("./engines/sharp/worker"),
  "document-worker": () => import("./engines/libreoffice/worker"),
  "extract-worker": () => import("./engines/extract/worker"),
  "markdown-worker": () => import("./engines/markdown/worker"),
  "mail-worker": () => import("./engines/mail/worker"),
  "media-worker": () => import("./engines/ffmpeg/worker"),
  "references-worker": () => import("./inspect/references/worker"),
  "tables-worker": () => import("./engines/tables/worker"),
  "text-worker": () => import("./engines/text/worker"),
  "type-worker": () => import("./inspect/type/worker"),
  "pdf-worker": () => import("./engines/pdf/worker"),
};

const [firstArgument = ""] = process.argv.slice(2);
const loadWorker = Object.hasOwn(WORKERS, firstArgument) ? WORKERS[firstArgument] : undefined;
if (loadWorker) {
  await (await loadWorker()).runWorker();
} else {
  const { runCommandLine } = await import("./cli/program");
  process.exitCode = await runCommandLine(process.argv.slice(2));
}

export {};
