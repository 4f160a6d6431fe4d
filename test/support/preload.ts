import { afterAll } from "bun:test";
import { endRun } from "./folders";

afterAll(endRun, 60_000);

// SeaweedFS 4.18 holds up writes for its first 15 seconds, which a whole run can spend on other tests.
if (process.env.WHOLE_SUITE) {
  const { hasSeaweedfs, sharedSeaweedfs } = await import("./seaweedfs");
  // Its own tests report a failure to start.
  if (hasSeaweedfs) sharedSeaweedfs().catch(() => {});
}
