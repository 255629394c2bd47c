// A reader's position is the last event that was read for it, which may be another scope's. An
// event's id tells when it happened, so a reader with a scope gets its position encrypted.
import { POSITION_PREFIX } from '../../contract/events.js';
import { decrypt, encrypt, secretKeyOf } from '../../domain/core/secrets/cipher.js';
import type { Caller } from '../../domain/teams/access/caller.js';

/** All positions are padded to this length, so that the beginning looks like any other. */
const PADDED_LENGTH = 40;

export interface Positions {
  /** What the caller is told for the position after this event. */
  encode(caller: Caller, eventId: string): string;
  /** The event's id or `BEGINNING`. What cannot be decrypted comes back as it is, and is no event. */
  decode(caller: Caller, position: string): string;
}

export function createPositions(signingSecret: string): Positions {
  const key = secretKeyOf(`event positions ${signingSecret}`);
  return {
    encode: ({ container, scope }, eventId) =>
      scope === undefined
        ? eventId
        : POSITION_PREFIX + encrypt(key, container.id, eventId.padEnd(PADDED_LENGTH)),
    decode({ container }, position) {
      if (!position.startsWith(POSITION_PREFIX)) return position;
      try {
        return decrypt(key, container.id, position.slice(POSITION_PREFIX.length)).trimEnd();
      } catch {
        return position;
      }
    },
  };
}
