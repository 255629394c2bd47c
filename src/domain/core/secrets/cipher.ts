import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export interface SecretKey {
  /** Names the key in the database and in messages, and gives nothing of it away. */
  id: string;
  /** As the operator keeps it. */
  text: string;
  bytes: Buffer;
}

export function secretKeyOf(text: string): SecretKey {
  const derive = (use: string, length: number): Buffer =>
    Buffer.from(hkdfSync('sha256', text, '', `stowage ${use}`, length));
  return { id: derive('key id', 6).toString('hex'), text, bytes: derive('secrets', 32) };
}

export function newSecretKey(): SecretKey {
  return secretKeyOf(randomBytes(32).toString('base64'));
}

/** The result decrypts only in the same `context`, so it cannot be moved to another row. */
export function encrypt(key: SecretKey, context: string, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key.bytes, nonce).setAAD(Buffer.from(context));
  const parts = [nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()];
  return Buffer.concat(parts).toString('base64url');
}

/** Throws if anything was changed. */
export function decrypt(key: SecretKey, context: string, encrypted: string): string {
  const bytes = Buffer.from(encrypted, 'base64url');
  const nonce = bytes.subarray(0, NONCE_BYTES);
  const decipher = createDecipheriv(CIPHER, key.bytes, nonce, { authTagLength: TAG_BYTES })
    .setAAD(Buffer.from(context))
    .setAuthTag(bytes.subarray(-TAG_BYTES));
  const text = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
  return Buffer.concat([text, decipher.final()]).toString();
}
