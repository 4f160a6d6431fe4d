// Each branch loads only its own code, which keeps a worker small and quick to start.
if (process.argv[2] === "image-worker") {
  const { runImageWorker } = await import("./converters/image/worker");
  await runImageWorker();
} else if (process.argv[2] === "document-worker") {
  const { runDocumentWorker } = await import("./converters/document/worker");
  await runDocumentWorker();
} else if (process.argv[2] === "type-worker") {
  const { runTypeWorker } = await import("./inspect/type/worker");
  await runTypeWorker();
} else {
  const { runCommandLine } = await import("./cli/program");
  process.exitCode = await runCommandLine(process.argv.slice(2));
}

export {};
