// Applies what callers say about provenance: a write's `supersedes` and `rejects`, and a review.
import type { EntryKind } from '../../../adapters/database/tables.js';
import { indexBy } from '../../../common/collections.js';
import { StowageError, toolError } from '../../../common/errors.js';
import type { Limits } from '../../../common/limits.js';
import type { EdgeReview, ReviewedEdge } from '../../../contract/tools/write.js';
import type { Change } from '../../core/containers/change.js';
import type { Scope } from '../../core/containers/scopes.js';
import { assertWithinStorage } from '../../core/containers/storage.js';
import {
  assertEdges,
  deleteDeclaredEdges,
  provenanceEdges,
  rejectPairs,
  type Pair,
} from '../../core/entries/asserted-edges.js';
import { ASSERTED_PROPERTIES, originOf } from '../../core/entries/edges.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import type { Edge } from '../../core/entries/relationships.js';
import type { EntryDraft } from './entry-draft.js';
import { assertOwned, targetOf } from './reach.js';

const KINDS_WITH_FACTS: EntryKind[] = ['note', 'chunk', 'composite'];

/** The arguments whose entries must be the caller's own. A rejection changes nothing for others. */
const CHANGED_ENDS = ['supersedes', 'fromId'];

const SELF_ADVICE =
  '. To keep the old version as history, write the new one without its id or key; to replace it, leave out supersedes';

/** Throws unless each pair's `to_id` is another entry that holds content, within reach of its scope. */
async function checkTargets(
  { db, container }: Change,
  argument: string,
  pairs: (Pair & { scope: Scope })[],
): Promise<void> {
  if (pairs.length === 0) return;
  const rows = await entriesOf(db, container.id)
    .select(['id', 'scope', 'kind', 'parent_id'])
    .where(
      'id',
      'in',
      pairs.map((pair) => pair.to_id),
    )
    .execute();
  const targets = indexBy(rows, (row) => row.id);
  for (const { from_id: ownId, to_id: id, scope } of pairs) {
    const target = targetOf(scope, argument, id, targets);
    if (CHANGED_ENDS.includes(argument)) assertOwned(scope, argument, target);
    if (id === ownId || target.parent_id === ownId) {
      const fault = `${id} is the entry itself${id === ownId ? '' : ', or a piece of it'}`;
      throw toolError(`${argument}: ${fault}${argument === 'supersedes' ? SELF_ADVICE : ''}`);
    }
    if (target.kind === 'part') {
      throw toolError(
        `${argument}: ${id} is only a part of a large entry; name ${target.parent_id}`,
      );
    }
    if (!KINDS_WITH_FACTS.includes(target.kind))
      throw toolError(`${argument}: ${id} is a system entry`);
  }
}

export function declaredEdgesOf({ id, supersedes = [] }: EntryDraft): Edge[] {
  const properties = ASSERTED_PROPERTIES.declared;
  return supersedes.map((to) => ({ from_id: id, type: 'supersedes', to_id: to, properties }));
}

export function rejectionsOf({ id, supersedes, rejects = [] }: EntryDraft): Pair[] {
  const inBoth = rejects.find((other) => supersedes?.includes(other));
  if (inBoth) throw toolError(`${inBoth} is in both supersedes and rejects`);
  return rejects.map((to) => ({ from_id: id, to_id: to }));
}

/** Call it once all the drafts are stored, as one may name another. */
export async function applyDeclarations(change: Change, drafts: EntryDraft[]): Promise<void> {
  const inScopes = <Said>(read: (draft: EntryDraft) => Said[]): (Said & { scope: Scope })[] =>
    drafts.flatMap((draft) => read(draft).map((said) => ({ ...said, scope: draft.entry.scope })));
  const [declared, rejected] = [inScopes(declaredEdgesOf), inScopes(rejectionsOf)];
  await checkTargets(change, 'supersedes', declared);
  await checkTargets(change, 'rejects', rejected);
  const redeclared = drafts.filter((draft) => draft.mayExist && draft.supersedes);
  await deleteDeclaredEdges(
    change,
    redeclared.map((draft) => draft.id),
  );
  await rejectPairs(change, rejected);
  await assertEdges(change, declared);
}

/** Confirms or rejects the provenance edge from one entry to another. Safe to repeat. */
export async function reviewEdge(
  change: Change,
  { scope, ...review }: EdgeReview,
  limits: Limits,
): Promise<ReviewedEdge> {
  const { db, container } = change;
  const before = container.stored_bytes;
  const [fromId, toId] = [review.fromId.toLowerCase(), review.toId.toLowerCase()];
  const pair = { from_id: fromId, to_id: toId };
  await checkTargets(change, 'fromId', [{ from_id: toId, to_id: fromId, scope }]);
  await checkTargets(change, 'toId', [{ ...pair, scope }]);
  const edge = await provenanceEdges(db, container.id)
    .where(({ and }) => and(pair))
    .executeTakeFirst();

  let status: ReviewedEdge['status'] = 'rejected';
  if (review.verdict === 'reject') {
    await rejectPairs(change, [pair]);
  } else {
    if (!edge)
      throw new StowageError('NOT_FOUND', `No provenance edge leads from ${fromId} to ${toId}`);
    status = originOf(edge) === 'declared' ? 'declared' : 'confirmed';
    await assertEdges(change, [{ ...edge, properties: ASSERTED_PROPERTIES[status] }]);
  }
  assertWithinStorage(container, limits, before);
  return { fromId, toId, type: edge?.type ?? null, status };
}
