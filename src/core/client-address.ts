import { BlockList, isIP } from "node:net";

export type AddressRange = { address: string; prefix: number; family: "ipv4" | "ipv6" };

/** Takes the address of a connection and its X-Forwarded-For header, and gives the client's address. */
export type FindClient = (peer: string, forwardedFor: string | null) => string;

/** An IPv6 address may end in dotted numbers, some forms of which Bun's URL parser refuses. */
function withHexEnding(address: string): string {
  return address.replace(/\d+(\.\d+){3}$/, (dotted) => {
    const hex = Buffer.from(dotted.split(".").map(Number)).toString("hex");
    return `${hex.slice(0, 4)}:${hex.slice(4)}`;
  });
}

/** One spelling for each address. A socket that takes both families reports IPv4 as `::ffff:10.0.0.1`. */
function plainAddress(text: string): string | undefined {
  const version = isIP(text);
  if (version !== 6) return version === 4 ? text : undefined;
  const address = URL.parse(`http://[${withHexEnding(text.replace(/%.*/, ""))}]`)?.hostname.slice(1, -1);
  const groups = /^::ffff:(\w+):(\w+)$/.exec(address ?? "")?.slice(1);
  if (!groups) return address;
  return Buffer.from(groups.map((group) => group.padStart(4, "0")).join(""), "hex").join(".");
}

/** Reads `10.0.0.5`, `10.0.0.0/8` or `fd00::/8`. */
export function parseRange(text: string): AddressRange | undefined {
  const [, written = "", digits] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = plainAddress(written);
  if (address === undefined) return undefined;
  const writtenBits = isIP(written) === 4 ? 32 : 128;
  const bits = isIP(address) === 4 ? 32 : 128;
  const hostBits = writtenBits - Number(digits ?? writtenBits);
  if (hostBits < 0 || hostBits > bits) return undefined;
  return { address, prefix: bits - hostBits, family: bits === 32 ? "ipv4" : "ipv6" };
}

/** Some proxies add the client's port, as in `10.0.0.5:4711` or `[fd00::5]:4711`. */
function addressOfHop(text: string): string | undefined {
  const [, bracketed, beforePort] = /^(?:\[([^\]]+)\](?::\d{1,5})?|([\d.]+):\d{1,5})$/.exec(text) ?? [];
  return plainAddress(bracketed ?? beforePort ?? text);
}

/**
 * Each proxy adds the address that it was called from to the header's right end, and a client can write anything to
 * the left of that. So the header is read from the right, and only for as long as a trusted proxy vouches for it.
 */
export function clientFinder(trustedProxies: readonly string[]): FindClient {
  // In one list, a wide IPv6 range would take in all of IPv4 too.
  const trusted = { ipv4: new BlockList(), ipv6: new BlockList() };
  for (const range of trustedProxies.map(parseRange)) {
    if (range) trusted[range.family].addSubnet(range.address, range.prefix, range.family);
  }

  function isTrusted(address: string): boolean {
    const family = address.includes(":") ? "ipv6" : "ipv4";
    return trusted[family].check(address, family);
  }

  return (peer, forwardedFor) => {
    let client = plainAddress(peer);
    if (client === undefined) return peer;
    for (const hop of forwardedFor?.split(",").reverse() ?? []) {
      const earlier: string | undefined = isTrusted(client) ? addressOfHop(hop.trim()) : undefined;
      if (earlier === undefined) break;
      client = earlier;
    }
    return client;
  };
}
