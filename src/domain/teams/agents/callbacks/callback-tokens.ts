import { randomUUID } from 'node:crypto';
import { SignJWT, type JWTPayload } from 'jose';
import { openSigningKey, type SigningKey } from '../../access/signing-keys.js';
import type { Secrets } from '../../../core/secrets/secrets.js';
import { sha256 } from '../../../../common/ids.js';
import { SECOND } from '../../../../common/time.js';

const LIFETIME_S = 60;

/** Opens the key that signs actions and webhooks. It is used for nothing else. */
export function openCallbackKey(secrets: Secrets): Promise<SigningKey> {
  return openSigningKey(secrets, 'agent callbacks');
}

interface Callback {
  kind: 'action' | 'webhook';
  audience: string;
  /** The URL as the agent registered it. */
  url: string;
  body: Buffer;
  claims: JWTPayload;
}

/**
 * Signs the token for one attempt. Wire's protocol requires the issuer `wire` on every
 * installation.
 */
export function signCallback(key: SigningKey, callback: Callback): Promise<string> {
  const { kind, audience, url, body, claims } = callback;
  const now = Math.floor(Date.now() / SECOND);
  return new SignJWT({ ...claims, wire_url: url, wire_body_sha256: sha256(body) })
    .setProtectedHeader({ alg: 'EdDSA', kid: key.kid, typ: `wire-${kind}+jwt` })
    .setIssuer('wire')
    .setAudience(audience)
    .setIssuedAt(now)
    .setExpirationTime(now + LIFETIME_S)
    .setJti(randomUUID())
    .sign(key);
}
