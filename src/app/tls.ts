import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Config } from "../config/schema";
import { ConvertdError, errnoOf } from "../core/errors";

/** Nothing when TLS is not configured. */
export function readTls({ tls_certificate, tls_key }: Config["server"]): { cert: string; key: string } | undefined {
  if (!tls_certificate && !tls_key) return undefined;
  function read<Parsed>(name: string, path: string, parse: (pem: string) => Parsed): [string, Parsed] {
    if (!path) throw new ConvertdError("misconfigured", `TLS needs server.${name} too.`);
    try {
      const pem = readFileSync(path, "utf8");
      return [pem, parse(pem)];
    } catch (error) {
      const message = `server.${name} must be a readable, unencrypted PEM file, and ${path} is not (${errnoOf(error)}).`;
      throw new ConvertdError("misconfigured", message);
    }
  }
  const [cert, certificate] = read("tls_certificate", tls_certificate, (pem) => new X509Certificate(pem));
  const [key, privateKey] = read("tls_key", tls_key, createPrivateKey);
  if (certificate.checkPrivateKey(privateKey)) return { cert, key };
  throw new ConvertdError("misconfigured", "server.tls_key is not the key of server.tls_certificate.");
}
