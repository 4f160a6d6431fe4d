import { randomInt } from "node:crypto";
import { type AddressInfo, createServer } from "node:net";
import type { HostAndPort } from "../config/addresses";
import { parseListen } from "../config/schema";
import { ConvertdError, errnoOf } from "../core/errors";

const LOOPBACK = "127.0.0.1";
// These lie below the ports that the kernel gives to outgoing connections, which could take ours between two starts.
const DEFAULT_PORTS = [20_000, 30_000] as const;
const PORT_ATTEMPTS = 50;

export function formatAddress({ hostname, port }: HostAndPort): string {
  return `${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
}

/** The URL at which this machine reaches a listener. */
export function endpointOf({ hostname, port }: HostAndPort): string {
  return `http://${formatAddress({ hostname: ["0.0.0.0", "::"].includes(hostname) ? LOOPBACK : hostname, port })}`;
}

/** MinIO sets SO_REUSEPORT, so it would share a port with another MinIO instead of failing. */
export function requireFree(address: HostAndPort): Promise<HostAndPort> {
  return new Promise((resolve, reject) => {
    const trial = createServer((socket) => socket.destroy());
    trial.once("error", (cause) => {
      const reason = errnoOf(cause) === "EADDRINUSE" ? "the port is in use" : (errnoOf(cause) ?? cause.message);
      const message = `MinIO cannot listen on ${formatAddress(address)}: ${reason}. Change storage.minio.listen.`;
      reject(new ConvertdError("misconfigured", message, { cause }));
    });
    trial.listen({ host: address.hostname, port: address.port, exclusive: true }, () => {
      const { port } = trial.address() as AddressInfo;
      trial.close(() => resolve({ ...address, port }));
    });
  });
}

/** Without a setting, the last start's port is preferred, because signed URLs name it. */
export async function chooseAddress(listen: string, lastEndpoint: string | null): Promise<HostAndPort> {
  if (listen !== "") return requireFree(parseListen(listen));
  let port = Number(URL.parse(lastEndpoint ?? "")?.port) || randomInt(...DEFAULT_PORTS);
  for (let attempt = 1; ; attempt++) {
    try {
      return await requireFree({ hostname: LOOPBACK, port });
    } catch (error) {
      if (attempt === PORT_ATTEMPTS) throw error;
      port = randomInt(...DEFAULT_PORTS);
    }
  }
}
