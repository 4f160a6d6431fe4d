import { order } from "./client";
import { until } from "./tools";

/** Stops the service's one image worker in its tracks, so that the next job hangs until it is resumed or killed. */
export async function freezeImageWorker(service, client, file) {
  await client.convert(order(file));
  await until(() => service.jobFolders().length === 0, "the first job to be cleared away");
  const [{ pid }] = service.engines(/image-worker/);
  process.kill(pid, "SIGSTOP");
  return pid;
}
