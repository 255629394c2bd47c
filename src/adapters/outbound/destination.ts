// Where a request may go: first by its URL, then by the addresses that its host name has.
import { isIP } from 'node:net';
import { bareHost, isBlockedAddress, urlProblem, type AddressPolicy } from './address-policy.js';
import type { DialTarget, Network } from './network.js';
import type { Overrides } from './overrides.js';

export interface Outbound {
  policy: AddressPolicy;
  overrides: Overrides;
  network: Network;
}

/** The address policy refuses a request. The message is a clause that says why. */
export class BlockedError extends Error {}

export function checkUrl(
  { policy, overrides }: Outbound,
  url: string,
  options?: { allowsHttp: boolean },
): void {
  const { protocol, hostname } = new URL(url);
  if (/^https?:$/.test(protocol) && overrides.has(bareHost(hostname))) return;
  const problem = urlProblem(url, policy, options);
  if (problem) throw new BlockedError(`its address ${problem}`);
}

/** Looks the host up once, so that the addresses that were checked are the ones dialled. */
export async function resolveTarget(
  { overrides, network }: Outbound,
  url: URL,
): Promise<{ origin: string; target: DialTarget }> {
  const override = overrides.get(bareHost(url.hostname));
  const { origin, protocol, port, hostname: writtenHost } = override ?? url;
  const hostname = bareHost(writtenHost);
  const addresses = isIP(hostname) ? [hostname] : await network.resolve(writtenHost);
  if (addresses.length === 0) throw new Error(`${hostname} has no address`);
  if (!override && addresses.some(isBlockedAddress)) {
    throw new BlockedError(`${hostname} leads to a private or reserved address`);
  }
  const secure = protocol === 'https:';
  return { origin, target: { hostname, addresses, secure, port: +port || (secure ? 443 : 80) } };
}
