import { X509Certificate } from "node:crypto";
import type { Config } from "../../config/schema";
import { DAY_MS } from "../../core/units";
import { readTls } from "../tls";
import { attempt, type Finding, fault, ok, warning } from "./finding";

const CHECK = "tls";
const RENEW_DAYS = 14;
const RENEW = "Replace server.tls_certificate and server.tls_key, and restart the server.";

function describeValidity(pem: string): Finding {
  const certificate = new X509Certificate(pem);
  const from = new Date(certificate.validFrom);
  const to = new Date(certificate.validTo);
  if (from.getTime() > Date.now()) {
    return fault(CHECK, `The certificate is not valid before ${from.toISOString()}.`, `Check the clock. ${RENEW}`);
  }
  const daysLeft = (to.getTime() - Date.now()) / DAY_MS;
  if (daysLeft < 0) return fault(CHECK, `The certificate expired at ${to.toISOString()}.`, RENEW);
  const message = `The certificate matches its key, and expires at ${to.toISOString()}.`;
  return daysLeft < RENEW_DAYS ? warning(CHECK, message, RENEW) : ok(CHECK, message);
}

export function checkCertificate({ server }: Config): Promise<Finding[]> {
  const fix = "Set server.tls_certificate and server.tls_key to a matching pair that the service's user can read.";
  return attempt(CHECK, fix, () => {
    const tls = readTls(server);
    return [tls ? describeValidity(tls.cert) : ok(CHECK, "TLS is not configured, so the service speaks plain HTTP.")];
  });
}
