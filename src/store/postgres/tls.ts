import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { type ConnectionOptions, checkServerIdentity, type PeerCertificate } from "node:tls";
import pg from "pg";
import { ConvertdError } from "../../core/errors";
import { quoted } from "../../core/spelling";

// The driver gives sslmode meanings of its own. Operators copy their URL from psql, so libpq's rules apply here.

/** For each sslmode, whether to use TLS on the first try and, if there is one, on the second. */
const TRIES: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  "verify-ca": [true],
  "verify-full": [true],
};

const TLS_PARAMETER = /^ssl(mode|rootcert|cert|key|password|crl|negotiation)=/;

type Parameters = (name: string) => string | undefined;

function misconfigured(problem: string): ConvertdError {
  return new ConvertdError("misconfigured", `In the database URL, ${problem}.`);
}

/** As in libpq, a file that does not exist counts as not given. */
function readFile(path: string | undefined, defaultName: string): string | undefined {
  const file = path ?? join(homedir(), ".postgresql", defaultName);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/** libpq also finds an IP address among a certificate's names, unless the certificate lists addresses. */
function checkHost(host: string, certificate: PeerCertificate): Error | undefined {
  const alternatives = certificate.subjectaltname?.split(", ") ?? [];
  const listsAddresses = alternatives.some((name) => name.startsWith("IP Address:"));
  const isNamed = alternatives.includes(`DNS:${host}`) || (!listsAddresses && certificate.subject?.CN === host);
  return isIP(host) && isNamed ? undefined : checkServerIdentity(host, certificate);
}

function verification(mode: string, parameter: Parameters, host: string): ConnectionOptions {
  const root = parameter("sslrootcert");
  const ofHost: ConnectionOptions = { checkServerIdentity: (_, certificate) => checkHost(host, certificate) };
  if (root === "system") {
    if (mode !== "verify-full") throw misconfigured("sslrootcert=system needs sslmode=verify-full");
    return { rejectUnauthorized: true, ...ofHost };
  }
  const ca = readFile(root, "root.crt");
  if (ca !== undefined) {
    const identity = mode === "verify-full" ? ofHost : { checkServerIdentity: () => undefined };
    return { rejectUnauthorized: true, ca, crl: readFile(parameter("sslcrl"), "root.crl"), ...identity };
  }
  if (!mode.startsWith("verify-")) return { rejectUnauthorized: false };
  if (root) throw misconfigured(`sslrootcert names ${quoted(root)}, which does not exist`);
  // psql would refuse for want of a root certificate. Released versions trust the public authorities, so that stays.
  return { rejectUnauthorized: true, ...ofHost };
}

function clientCertificate(parameter: Parameters): ConnectionOptions {
  const cert = readFile(parameter("sslcert"), "postgresql.crt");
  if (cert === undefined) return {};
  return { cert, key: readFile(parameter("sslkey"), "postgresql.key"), passphrase: parameter("sslpassword") };
}

/** The ways to connect that a URL allows, in the order to try them. */
export function waysToConnect(url: string): pg.ClientConfig[] {
  const [address = "", query = ""] = url.split(/\?(.*)/s);
  const given = new URLSearchParams(query.replaceAll("+", "%2B"));
  const parameter: Parameters = (name) =>
    given.getAll(name).at(-1) || process.env[`PG${name.toUpperCase()}`] || undefined;
  const mode = parameter("sslmode") ?? (parameter("sslrootcert") === "system" ? "verify-full" : "prefer");
  const tries = Object.hasOwn(TRIES, mode) ? TRIES[mode] : undefined;
  // Spellings that libpq does not have, such as sslmode=no-verify and ssl=true, keep the driver's meaning.
  if (!tries || (given.has("ssl") && !given.has("sslmode"))) return [{ connectionString: url }];

  const others = query.split("&").filter((pair) => !TLS_PARAMETER.test(pair) && !pair.startsWith("ssl="));
  const connectionString = `${address}?${others.join("&")}`;
  const { host } = new pg.Client({ connectionString, ssl: true });
  // PostgreSQL never offers TLS on a Unix socket.
  if (host.startsWith("/")) return [{ connectionString, ssl: false }];
  // Left in the URL, this parameter would make the driver drop the certificates.
  const isDirect = parameter("sslnegotiation") === "direct";
  return (isDirect ? [true] : tries).map((usesTls) => ({
    connectionString,
    sslnegotiation: isDirect ? "direct" : "postgres",
    ssl: usesTls && { ...verification(mode, parameter, host), ...clientCertificate(parameter) },
  }));
}
