import { nearest } from "../core/spelling";
import { acceptedKeys, type GivenSetting, variableFor } from "./settings";

export type Environment = Record<string, string | undefined>;

const PREFIX = "CONVERTD_";
const CLIENT_VARIABLES = ["CONVERTD_API_KEY", "CONVERTD_URL"];

/** Kubernetes and Docker links set these for every service whose name starts with "convertd". */
function isServiceLink(name: string, value: string): boolean {
  return (
    /_SERVICE_(HOST|PORT)(_|$)|_PORT_\d+_(TCP|UDP|SCTP)/.test(name) ||
    (name.endsWith("_PORT") && /^(tcp|udp|sctp):/.test(value))
  );
}

function likelyMeant(name: string, variables: string[]): string[] {
  const rest = name.slice(PREFIX.length);
  const withoutSection = variables.filter((variable) => variable.endsWith(`_${rest}`));
  if (withoutSection.length > 0) return withoutSection;
  const close = nearest(
    rest,
    variables.map((variable) => variable.slice(PREFIX.length).toLowerCase()),
  );
  return close === undefined ? [] : [variableFor(close)];
}

/**
 * What the CONVERTD_* variables set. One that resembles a real variable is a fault, since the operator believes that
 * it has an effect. Any other may belong to a deployment script, and only gets a warning.
 */
export function readEnvironment(
  env: Environment,
  folder: string,
): { given: GivenSetting[]; faults: string[]; warnings: string[] } {
  const variables = new Map([...acceptedKeys()].map(([key, accepted]) => [variableFor(key), accepted]));
  const given: GivenSetting[] = [];
  const faults: string[] = [];
  const warnings: string[] = [];
  for (const [name, raw] of Object.entries(env)) {
    // Compose files and shell scripts pass an unset variable on as an empty one.
    if (!name.startsWith(PREFIX) || !raw?.trim()) continue;
    const accepted = variables.get(name);
    if (accepted) given.push({ ...accepted, raw, label: name, folder });
    if (accepted || CLIENT_VARIABLES.includes(name) || isServiceLink(name, raw)) continue;
    const meant = likelyMeant(name, [...variables.keys()]);
    if (meant.length > 0) faults.push(`${name} is not a setting. Did you mean ${meant.join(" or ")}?`);
    else warnings.push(`${name} is not a setting, and is ignored.`);
  }
  return { given, faults, warnings };
}
