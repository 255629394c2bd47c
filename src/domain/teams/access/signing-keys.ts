import { generateKeyPairSync, type JsonWebKey } from 'node:crypto';
import { newSecret, newShortId } from '../../../common/ids.js';
import type { Secrets } from '../../core/secrets/secrets.js';

/** An Ed25519 key. Without `d`, it is the public key. */
export type SigningKey = JsonWebKey & { kid: string; alg: 'EdDSA'; use: 'sig' };

function newSigningKey(): string {
  const made = generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
  const key: SigningKey = { ...made, kid: newShortId('jwk'), alg: 'EdDSA', use: 'sig' };
  return JSON.stringify(key);
}

/** The installation's private key for a purpose, made on first use and shared by all processes. */
export async function openSigningKey(secrets: Secrets, purpose: string): Promise<SigningKey> {
  return JSON.parse(await secrets.ensure(`signing key ${purpose}`, newSigningKey)) as SigningKey;
}

/** The secret from which links and tokens derive. */
export function openSigningSecret(secrets: Secrets): Promise<string> {
  return secrets.ensure('signing secret', newSecret);
}
