import { isIPv4, isIPv6 } from "node:net";
import { ConvertdError } from "../core/errors";
import { quoted } from "../core/spelling";

export type HostAndPort = { hostname: string; port: number };

function splitHostAndPort(text: string): HostAndPort | undefined {
  const [, v6, name, digits] = /^(?:\[([^\]]+)\]|([\w.-]+)):(\d{1,5})$/.exec(text) ?? [];
  const hostname = v6 ?? name;
  const port = Number(digits);
  if (hostname === undefined || port > 65_535) return undefined;
  const valid = v6 === undefined ? isIPv4(hostname) || /[a-z]/i.test(hostname) : isIPv6(hostname);
  return valid ? { hostname, port } : undefined;
}

/** The URL without a final slash, so that a path can be appended to it. */
function baseUrl(text: string): string | undefined {
  const url = /^https?:\/\/[^/\s?#][^\s?#]*$/i.test(text) ? URL.parse(text) : null;
  if (url === null || url.username !== "" || url.password !== "") return undefined;
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export type AddressForm = "listen" | "socket" | "url";

/** The forms that a text key may be held to. `read` gives the value to keep, or undefined if the form is wrong. */
export const ADDRESS_FORMS: Record<AddressForm, { expected: string; read(text: string): string | undefined }> = {
  listen: {
    expected: "host:port, such as 0.0.0.0:8080 or [::1]:8080",
    read: (text) => (splitHostAndPort(text) ? text : undefined),
  },
  socket: {
    expected: "a socket's absolute path, or host:port",
    read: (text) => (text.startsWith("/") || splitHostAndPort(text)?.port ? text : undefined),
  },
  url: { expected: "an http:// or https:// URL with no user, query or fragment", read: baseUrl },
};

/** An IPv6 host name comes back without its brackets. */
export function parseListen(text: string): HostAndPort {
  const address = splitHostAndPort(text);
  if (address) return address;
  throw new ConvertdError("misconfigured", `${quoted(text)} is not ${ADDRESS_FORMS.listen.expected}.`);
}

/** The service's address as far as the config tells it, for links made outside a request. */
export function ownUrl(server: { public_url: string; listen: string; tls_key: string }): string {
  const address = server.listen.replace(/^(0\.0\.0\.0|\[::\]):/, "localhost:");
  return server.public_url || `${server.tls_key ? "https" : "http"}://${address}`;
}
