import pino from "pino";
import type { Config } from "../config/schema";
import type { Log } from "../core/log";

/** One JSON object a line, on standard error. */
export function createLog(config: Config): Log {
  const destination = pino.destination({ fd: 2, sync: true });
  // A full disk or a closed pipe behind the log must not stop the service.
  destination.on("error", () => undefined);
  return pino(
    {
      level: config.log.level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    destination,
  );
}
