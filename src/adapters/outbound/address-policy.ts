import { BlockList, isIP } from 'node:net';

export interface AddressPolicy {
  /** The host name of the service's public URL. Names under it are refused too. */
  ownHost: string;
  /** The operator's deny list: names, and `*.x` for `x` and all under it. */
  deniedHosts: string[];
}

const LONGEST_URL = 2048;
const ALWAYS_DENIED = ['*.localhost', 'metadata', 'metadata.goog', '*.metadata.google.internal'];
const BLOCKED_IPV4 = [
  ['0.0.0.0', 8],
  ['10.0.0.0', 8],
  ['100.64.0.0', 10],
  ['127.0.0.0', 8],
  ['169.254.0.0', 16],
  ['172.16.0.0', 12],
  ['192.0.0.0', 24],
  ['192.0.2.0', 24],
  ['192.88.99.0', 24],
  ['192.168.0.0', 16],
  ['198.18.0.0', 15],
  ['198.51.100.0', 24],
  ['203.0.113.0', 24],
  ['224.0.0.0', 4],
  ['240.0.0.0', 4],
] as const;
/** IPv6 ranges that are judged by the IPv4 address in their last 32 bits. */
const EMBEDDING_PREFIXES = ['::ffff:', '::', '64:ff9b::'];

const blocked = new BlockList();
blocked.addSubnet('2001::', 23, 'ipv6');
blocked.addSubnet('2001:db8::', 32, 'ipv6');
blocked.addSubnet('2002::', 16, 'ipv6');
for (const [network, bits] of BLOCKED_IPV4) blocked.addSubnet(network, bits, 'ipv4');

const routableIpv6 = new BlockList();
routableIpv6.addSubnet('2000::', 3, 'ipv6');
for (const prefix of EMBEDDING_PREFIXES) {
  routableIpv6.addSubnet(`${prefix}0.0.0.0`, 96, 'ipv6');
  for (const [network, bits] of BLOCKED_IPV4)
    blocked.addSubnet(prefix + network, 96 + bits, 'ipv6');
}

/** Whether an address is private or reserved. Anything that is not an IP address is blocked too. */
export function isBlockedAddress(address: string): boolean {
  if (isIP(address) === 4) return blocked.check(address, 'ipv4');
  return !routableIpv6.check(address, 'ipv6') || blocked.check(address, 'ipv6');
}

/** Lowercase, without trailing dots or the brackets of an IPv6 literal. */
export function bareHost(hostname: string): string {
  return hostname.toLowerCase().replace(/^\[|\]$|(?<!\.)\.+$/g, '');
}

export function isWithinDomain(hostname: string, domain: string): boolean {
  return `.${bareHost(hostname)}`.endsWith(`.${bareHost(domain)}`);
}

export function isOwnHost(hostname: string, policy: AddressPolicy): boolean {
  return isWithinDomain(hostname, policy.ownHost);
}

export function parseDeniedHosts(setting: string): string[] {
  return setting.split(/[,\s]+/).filter((name) => name !== '' && name !== '*');
}

function isDenied(host: string, policy: AddressPolicy): boolean {
  return [...ALWAYS_DENIED, ...policy.deniedHosts].some((name) =>
    name.startsWith('*.') ? isWithinDomain(host, name.slice(2)) : host === bareHost(name),
  );
}

/** Why an action, webhook, privacy policy or source may not have this address; undefined if it may. */
export function urlProblem(
  text: string,
  policy: AddressPolicy,
  { allowsHttp = false } = {},
): string | undefined {
  if (text.length > LONGEST_URL) return `must be at most ${LONGEST_URL} characters long`;
  const url = URL.parse(text);
  const protocols = allowsHttp ? ['https:', 'http:'] : ['https:'];
  if (!url || !protocols.includes(url.protocol)) return 'must be an https URL';
  if (url.username || url.password) return 'must not contain credentials';
  if (url.hash) return 'must not have a fragment';
  const host = bareHost(url.hostname);
  if (isOwnHost(host, policy)) return "must not be on this service's own domain";
  if (isDenied(host, policy) || (isIP(host) && isBlockedAddress(host))) {
    return `must not point at ${host}, which is private, reserved or denied by the operator`;
  }
  return undefined;
}
