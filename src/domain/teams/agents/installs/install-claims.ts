// The claim link of a trial's install. It derives from the install, so it is never stored.
import type { Queryable } from '../../../../adapters/database/database.js';
import { hmac, sha256 } from '../../../../common/ids.js';

export function installClaimToken(signingSecret: string, installId: string): string {
  return `${installId}.${hmac(signingSecret, `claim ${installId}`)}`;
}

/** The container that a claim token names. Undefined if it is invalid, or its install has ended. */
export async function containerOfInstallClaim(
  db: Queryable,
  token: string,
  signingSecret: string,
): Promise<string | undefined> {
  const id = /^(ins_\w+)\./.exec(token)?.[1];
  if (!id || sha256(token) !== sha256(installClaimToken(signingSecret, id))) return undefined;
  const found = await db
    .selectFrom('agent_installs')
    .select('container_id')
    .where((where) => where.and({ id, end_reason: null }))
    .executeTakeFirst();
  return found?.container_id;
}
