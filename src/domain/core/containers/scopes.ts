// A row belongs to one scope or is shared. A call has one scope, or none and then sees all.
import { createHash } from 'node:crypto';
import { sql, type RawBuilder, type SqlBool } from 'kysely';
import type { ContainerRow } from '../../../adapters/database/tables.js';

/** The stored scope of a row that has none. */
export const SHARED = '';

/** The scope of a call. */
export type Scope = string | undefined;

/** A container, and the scope of the call that reaches it. */
export interface ScopedContainer {
  container: ContainerRow;
  scope: Scope;
}

const ALL = sql<SqlBool>`true`;

/** The rows that a call may see: those of its scope, and shared ones. */
export function visibleTo(scope: Scope, column = 'scope'): RawBuilder<SqlBool> {
  return scope ? sql`${sql.ref(column)} in ('', ${scope})` : ownedBy(scope, column);
}

/** The rows that a call may delete. With `SHARED`, the shared rows. */
export function ownedBy(scope: Scope, column = 'scope'): RawBuilder<SqlBool> {
  if (scope === undefined) return ALL;
  if (scope === SHARED) return sql`${sql.ref(column)} = ''`;
  // The second term lets the planner use the partial indexes on scoped rows.
  return sql`(${sql.ref(column)} = ${scope} and ${sql.ref(column)} <> '')`;
}

export function isOwnedBy(scope: Scope, row: { scope: string }): boolean {
  return scope === undefined || row.scope === scope;
}

export function isVisibleTo(scope: Scope, row: { scope: string }): boolean {
  return row.scope === SHARED || isOwnedBy(scope, row);
}

/** Stands for a scope in what outlives its entries, since its name may be personal. */
export function digestOfScope(scope: string): string {
  return createHash('sha256').update(scope).digest('hex').slice(0, 32);
}
